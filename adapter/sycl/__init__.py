"""A thin SYCL-style layer over UR: just enough to refuse what a graph cannot record."""
