"""Tells a program that calls `exit` from one that returns from `main`.

C++ destroys no local object on `exit`, so a valid program then leaves SYCL's objects behind.
"""

import re
from itertools import dropwhile

from l0sim import Call
from l0sim.native import Backtrace

_LIBC = re.compile(r"libc(\.so|-\d)")
_RUNS_DESTRUCTORS = re.compile(r"ld-|lib(sycl|ur_|umf)")


def is_under_exit(call: Call) -> bool:
    """Return whether a call of the teardown has the program's code between two of libc's.

    The outer one starts `main` or a thread, and the inner one is then `exit`.
    """
    if not isinstance(call.where, Backtrace):
        return False
    inwards = (site.module for site in reversed(call.where.sites))
    started = list(dropwhile(_LIBC.match, dropwhile(lambda name: not _LIBC.match(name), inwards)))
    return any(map(_LIBC.match, started)) and not _RUNS_DESTRUCTORS.match(started[0])
