"""Replay of the logs that UR's tracing layer writes."""
