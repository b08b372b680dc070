"""Each copy is as long as the number of the line that should be given as its place."""

import sys

import dpctl
import dpnp
import numpy


def here():
    return sys._getframe(1).f_lineno


queue = dpctl.SyclQueue("level_zero:gpu", property="in_order")
source, target = (dpnp.empty(100, dtype="u1", sycl_queue=queue) for _ in range(2))
dpnp.asarray(numpy.ones(here(), "u1"), sycl_queue=queue)
# Each leaves a host task in the queue, which needs the GIL and holds the next one back.
sys.setswitchinterval(100)
target[: here()] = source[: here()]
target[: here()] = source[: here()]
target[: here()] = source[: here()]
queue.wait()
