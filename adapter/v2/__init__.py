"""The v2 adapter: in-order lists and counter-based events throughout."""
