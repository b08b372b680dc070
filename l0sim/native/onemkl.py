"""Steers oneMKL to the kernels that it has in plain SPIR-V.

It picks kernels by the GPU's architecture, and for PVC picks ESIMD ones, which no CPU runs. It also
tries out a native module, and generates more of those if that works. `c/ocloc.c` steers its FFT.
"""

from collections.abc import Sequence

from l0sim.core.scheduler import Thread
from l0sim.native.backtraces import Backtrace
from l0sim.native.protocol import ONEMKL
from l0sim.native.symbols import Site

PLAIN_IP_VERSION = 0x0500_4000
"""Xe2, which has doubles and the same sub-groups as PVC. oneMKL refuses one that it cannot name."""


def is_onemkl(thread: Thread) -> bool:
    """Whether that library is making the thread's driver call itself, and not through SYCL."""
    return any(site.module.startswith(ONEMKL) for site in _sites(thread)[:1])


def is_in_an_fft(thread: Thread) -> bool:
    """A few sizes have only native code, such as 4,096 and 8,192 complex floats.

    The rest of oneMKL has something to fall back on.
    """
    return any(site.module.startswith(f"{ONEMKL}sycl_dft") for site in _sites(thread))


def _sites(thread: Thread) -> Sequence[Site]:
    return thread.location.sites if isinstance(thread.location, Backtrace) else ()
