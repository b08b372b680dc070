"""The checked-in files that come from the code. `make generate` rewrites them."""
