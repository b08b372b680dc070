"""Makes the addresses of the adapter's devices rise with their numbers.

v2 sorts a context's devices by address, and puts new buffers on the first. Left to the holes in
the C heap, that choice would differ from run to run.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

from l0sim import Machine

_BETWEEN_DEVICES = "zeDeviceGet", "zeDeviceGetSubDevices", "zeDeviceGetRootDevice"
_PLUG_BYTES = 512
"""Less than a device's object, so a hole that is left is of no use to one."""


class _Usage(ctypes.Structure):
    """glibc's `mallinfo2`."""

    _fields_ = (("other", ctypes.c_size_t * 8), ("free", ctypes.c_size_t), ("top", ctypes.c_size_t))


@contextmanager
def devices_in_order(machine: Machine) -> Iterator[None]:
    """Plug the heap's holes each time before the adapter makes the object of a device."""
    libc = ctypes.CDLL(None)
    is_alone = len(machine.profile.each_card) == machine.profile.tiles == 1
    if is_alone or not hasattr(libc, "mallinfo2"):
        yield
        return
    libc.mallinfo2.restype, libc.malloc.restype = _Usage, ctypes.c_void_p
    libc.free.argtypes = (ctypes.c_void_p,)
    plugs: list[int] = []

    def plug(function: str, _: object) -> None:
        if function in _BETWEEN_DEVICES:
            usage = libc.mallinfo2()
            for _ in range((usage.free - usage.top) // _PLUG_BYTES):
                plugs.append(libc.malloc(_PLUG_BYTES))

    machine.hooks.calling.append(plug)
    try:
        yield
    finally:
        machine.hooks.calling.remove(plug)
        for address in plugs:
            libc.free(address)
