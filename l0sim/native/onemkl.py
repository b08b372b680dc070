"""Steers oneMKL to the kernels that it has in plain SPIR-V.

It picks kernels by the GPU's architecture, and for PVC picks ESIMD ones, which no CPU runs. It also
tries out a native module, and generates more of those if that works. `c/ocloc.c` steers its FFT.
"""

from l0sim.core.scheduler import Thread
from l0sim.native.backtraces import Backtrace
from l0sim.native.shim import ONEMKL

PLAIN_IP_VERSION = 0x0500_4000
"""Xe2, which has doubles and the same sub-groups as PVC. oneMKL refuses one that it cannot name."""


def is_onemkl(thread: Thread) -> bool:
    """Whether that library is making the thread's driver call itself, and not through SYCL."""
    where = thread.location
    sites = where.sites[:1] if isinstance(where, Backtrace) else []
    return any(site.module.startswith(ONEMKL) for site in sites)
