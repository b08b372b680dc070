"""What each logged function does in a replay. `table` says which handler each has."""
