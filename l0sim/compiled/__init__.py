"""Compiled kernels: SPIR-V is read here, and built and run in worker processes."""
