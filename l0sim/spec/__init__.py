"""What Level Zero defines: its results, flags, structures and functions."""
