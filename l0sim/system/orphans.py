"""Keeps a helper process from outliving l0sim."""

import ctypes
import os
import signal

_SET_PARENT_DEATH_SIGNAL = 1


def end_with_parent(parent: int) -> None:
    """Call this in a new process. It is killed when the thread of `parent` that started it ends."""
    ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    # No signal comes for a parent that has ended since the fork.
    if os.getppid() != parent:
        signal.raise_signal(signal.SIGKILL)
