"""What each logged function does in a replay. The modules register themselves on import."""

from l0lab.replay.handlers import buffers, commands, lifetimes, native, programs, recordings, waits
from l0lab.replay.handlers.table import HANDLERS

__all__ = [
    "HANDLERS",
    "buffers",
    "commands",
    "lifetimes",
    "native",
    "programs",
    "recordings",
    "waits",
]
