"""The C functions: each turns its slots into a call of the Python driver, and adds no behaviour."""
