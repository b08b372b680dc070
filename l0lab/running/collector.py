"""Keeps Python's cycle collector from dominating a run that has much work in flight."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# With the default of 10, full collections walk each live object five times as they pile up.
_YOUNG_COLLECTIONS_PER_FULL = 200


@contextmanager
def collecting_seldom() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(*before[:2], max(before[2], _YOUNG_COLLECTIONS_PER_FULL))
    try:
        yield
    finally:
        gc.set_threshold(*before)
