"""Tells which signal ends the worker, and for which address."""

import ctypes
import os
import signal
import threading
from collections.abc import Callable
from ctypes import c_int, c_size_t, c_void_p

_FATAL = ("SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL", "SIGFPE", "SIGTRAP")
_WITH_INFORMATION = 4


class _Information(ctypes.Structure):
    _fields_ = (("number", c_int), ("error", c_int), ("code", c_int), ("address", c_size_t))


_Handler = ctypes.CFUNCTYPE(None, c_int, ctypes.POINTER(_Information), c_void_p)


class _Action(ctypes.Structure):
    _fields_ = (
        ("handler", _Handler),
        ("mask", c_size_t * 16),
        ("flags", c_int),
        ("restorer", c_void_p),
    )


class FatalSignals:
    """Python can run in these handlers, as a kernel holds none of the interpreter's locks."""

    def __init__(self, tell: Callable[[int, int | None], None]) -> None:
        self._tell = tell
        self._first = threading.Lock()
        self._action = _Action(handler=_Handler(self._handle), flags=_WITH_INFORMATION)

    def catch(self) -> None:
        for name in _FATAL:
            ctypes.CDLL(None).sigaction(signal.Signals[name], ctypes.byref(self._action), None)

    def _handle(self, number: int, information: "ctypes._Pointer[_Information]", _: int) -> None:
        # Other codes are those of a signal that was sent, or of a number that is no address.
        has_address = 0 < information.contents.code < 0x80
        with self._first:
            try:
                self._tell(number, information.contents.address if has_address else None)
            finally:
                os._exit(1)
