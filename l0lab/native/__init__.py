"""Runs unmodified programs on the simulated device."""
