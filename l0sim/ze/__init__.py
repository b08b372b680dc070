"""The Level Zero API."""
