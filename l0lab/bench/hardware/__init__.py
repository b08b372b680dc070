"""Intel's compute benchmarks on the simulated machine, and the fit of a profile to them.

No cost belongs to a benchmark. Each is written against the API, and takes its time from the
mechanisms that every other run has.
"""
