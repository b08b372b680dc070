"""One module for each entry: its story and its scenarios."""
