"""What a run leaves behind, as plain data that refers to no live object."""
