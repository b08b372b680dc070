"""Keeps a helper process from outliving l0sim."""

import ctypes
import signal

_SET_PARENT_DEATH_SIGNAL = 1


def end_with_parent() -> None:
    """Call this in a new process. It is killed when the thread that started it ends."""
    ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
