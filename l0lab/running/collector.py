"""Keeps Python's cycle collector from dominating a run that has much work in flight."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_OLDEST = 2
_YOUNG_OBJECTS = 5000
"""Most of a command's objects die with it, and need never be looked at."""
_GROWTH_BETWEEN_COLLECTIONS = 2


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Space full collections by the size of the run, which Python does only by a quarter."""
    usual, middle, old = before = gc.get_threshold()
    young = usual and max(usual, _YOUNG_OBJECTS)
    old = max(old * usual // _YOUNG_OBJECTS, 1)
    blocks_before = sys.getallocatedblocks()

    def space_out(phase: str, info: dict[str, int]) -> None:
        if phase == "stop" and info["generation"] == _OLDEST:
            room = _GROWTH_BETWEEN_COLLECTIONS * (sys.getallocatedblocks() - blocks_before)
            gc.set_threshold(young, middle, max(old, room // max(young * middle, 1)))

    gc.set_threshold(young, middle, old)
    gc.callbacks.append(space_out)
    try:
        yield
    finally:
        gc.callbacks.remove(space_out)
        gc.set_threshold(*before)
