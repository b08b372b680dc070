"""Keeps Python's cycle collector from dominating a run that has much work in flight."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_OLDEST = 2
_GROWTH_BETWEEN_COLLECTIONS = 2


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Space full collections by the size of the run, which Python does only by a quarter."""
    young, middle, old = before = gc.get_threshold()
    blocks_before = sys.getallocatedblocks()

    def space_out(phase: str, info: dict[str, int]) -> None:
        if phase == "stop" and info["generation"] == _OLDEST:
            room = _GROWTH_BETWEEN_COLLECTIONS * (sys.getallocatedblocks() - blocks_before)
            gc.set_threshold(young, middle, max(old, room // max(young * middle, 1)))

    gc.callbacks.append(space_out)
    try:
        yield
    finally:
        gc.callbacks.remove(space_out)
        gc.set_threshold(*before)
