"""Intel's compute benchmarks on the simulated machine, and the fit of a profile to them."""
