"""The benchmarks of `l0sim bench`."""
