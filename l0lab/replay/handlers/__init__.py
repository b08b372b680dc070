"""What each logged function does in a replay. The modules register themselves on import."""

from l0lab.replay.handlers import commands, lifetimes, programs, waits
from l0lab.replay.handlers.table import HANDLERS

__all__ = ["HANDLERS", "commands", "lifetimes", "programs", "waits"]
