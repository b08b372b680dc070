"""Rewrites SPIR-V so that a kernel marks, in a shadow, each byte that it touches."""
