"""oneMKL's vector math copies an input in host USM without waiting for the kernel that makes it."""

import sys

import dpnp

x = dpnp.full(4, -3.0, usm_type=sys.argv[1])
x.sycl_queue.wait()
print(dpnp.abs(x * 2))
