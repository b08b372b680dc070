"""One run: its choices, the object that a scenario gets, and its result."""
