"""The C functions that need code of their own: to convert arguments, or to answer by themselves."""
