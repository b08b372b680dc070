"""How each page of an arena is guarded, and the orders that make it so."""

import mmap
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from l0sim.device.memory import Access
from l0sim.native.watch.board import PAGE, Board, Level

Cover = NDArray[np.bool_] | None
"""Which pages of a span are meant. None is all."""
Span = tuple[int, int]
"""A first page of the arena, and the one after the last."""

_MAX_EDGES = 20_000
"""Each is a mapping, of which Linux gives a process 65,530."""
_MAX_EDGES_OF_ONE = 2_048
_NO_RESERVE = 0x4000


def span_of(start: int, end: int) -> Span:
    return start // PAGE, -(-end // PAGE)


def cover_of(access: Access, start: int) -> Cover:
    """Return which pages of its span it touches, or a few more. It is at `start` in the arena."""
    first, last = span_of(start, start + access.size)
    if last - first < 3 or (access.mask is None and access.pitch - access.width < PAGE):
        return None
    bounds = (np.arange(first, last + 1) * PAGE - start).clip(0, access.size)
    if access.mask is None:
        column = bounds[:-1] % access.pitch
        cover = (column < access.width) | (column + np.diff(bounds) > access.pitch)
    else:
        step = 8 * access.mask.grain
        bits = np.frombuffer(access.mask.bits, np.uint8)[: -(-access.size // step)]
        bits = np.pad(bits, (0, access.size // step + 2 - len(bits)))
        at = bounds // step
        cover = np.maximum.reduceat(bits, at)[:-1] > 0
        cover |= (bits[at[1:]] > 0) & (bounds[1:] % step > 0)
    return cover if 0 < _edges_in(cover) <= _MAX_EDGES_OF_ONE else None


def _edges_in(values: NDArray[np.generic]) -> int:
    return int(np.count_nonzero(values[1:] != values[:-1]))


class Pages:
    def __init__(self, board: Board, address: int) -> None:
        self._board = board
        self._address = address
        count = len(board.levels)
        flags = mmap.MAP_PRIVATE | _NO_RESERVE
        memory = mmap.mmap(-1, 2 * count * np.dtype(np.int32).itemsize, flags)
        memory.madvise(mmap.MADV_DONTDUMP)
        self._users = np.frombuffer(memory, np.int32).reshape(2, count)
        """How many guards read each page, and how many write it."""
        self._changed: set[Span] = set()
        self._edges = 0

    def count(self, span: Span, cover: Cover, writes: bool, change: int) -> None:
        self._users[int(writes), span[0] : span[1]] += change if cover is None else cover * change
        self._changed.add(span)

    def publish(self, everything: bool, in_use: Iterable[Span]) -> bool:
        """Give the orders for what has changed. Return False if some pages had to stay open."""
        board = self._board
        if everything != board.guards_everything:
            board.guards_everything = everything
            board.order(self._address, PAGE * len(board.levels), everything * Level.CLOSED)
            if everything:
                self._changed.update(in_use)
                for first, last in self._changed:
                    board.levels[first:last] = Level.UNGUARDED
                self._edges = 0
        if everything or not self._changed:
            return True
        changed, self._changed = joined(self._changed), set()
        return sum(self._update(*span) for span in changed) == len(changed)

    def _update(self, first: int, last: int) -> bool:
        board = self._board
        readers, writers = self._users[:, first:last]
        wanted = np.where(writers, np.uint8(Level.CLOSED), readers > 0)
        around = board.levels[max(first - 1, 0) : last + 1]
        levels = board.levels[first:last]
        if (wanted == levels).all():
            return True
        before, edges = levels.copy(), _edges_in(around)
        levels[:] = wanted
        added = _edges_in(around) - edges
        fits = added <= 0 or self._edges + added <= min(_MAX_EDGES, board.room_for_orders // 2)
        if not fits:
            levels[:] = Level.UNGUARDED
        self._edges += added if fits else _edges_in(around) - edges
        cuts = [0, *(np.flatnonzero(levels[1:] != levels[:-1]) + 1).tolist(), last - first]
        for start, end in pairwise(cuts):
            if (before[start:end] != (level := levels[start])).any():
                board.order(self._address + PAGE * (first + start), PAGE * (end - start), level)
        return fits


def joined(ranges: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the same in order, with those that meet as one."""
    result: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(result[-1][1], end)
        else:
            result.append((start, end))
    return result
