"""Finds the ranges and rows of one allocation that may share a byte with another."""

from collections.abc import Callable, Iterator
from itertools import islice
from math import gcd
from typing import Generic, NamedTuple, TypeVar

from l0sim.device.memory import Access

T = TypeVar("T")

_FEW_PITCHES = 4
_MOST_ROWS = 4096
_FAR = 2**64


class Area(NamedTuple):
    """An access, less its allocation and its mask."""

    start: int
    end: int
    pitch: int
    width: int
    writes: bool
    atomic: bool

    @classmethod
    def of(cls, access: Access) -> "Area":
        pointer, size, writes, pitch, width, atomic, _, _ = access
        rows = (pitch, width) if pitch > width else (0, 0)
        return cls(pointer.offset, pointer.offset + size, *rows, writes, atomic)

    def rows(self) -> Iterator[tuple[int, int]]:
        """Yield the start and the end of each."""
        for start in range(self.start, self.end, self.pitch):
            yield start, start + self.width

    @property
    def height(self) -> int:
        return (self.end - self.start) // self.pitch + 1


class _Cells(Generic[T]):
    """Each range is filed where it starts, among those of about its size."""

    def __init__(self) -> None:
        self._levels: dict[int, dict[int, T]] = {}

    def __bool__(self) -> bool:
        return bool(self._levels)

    def at(self, start: int, end: int, make: Callable[[], T]) -> T:
        level = (end - start - 1).bit_length()
        cells = self._levels.setdefault(level, {})
        if start >> level not in cells:
            cells[start >> level] = make()
        return cells[start >> level]

    def drop(self, start: int, end: int) -> None:
        level = (end - start - 1).bit_length()
        del self._levels[level][start >> level]
        if not self._levels[level]:
            del self._levels[level]

    def near(self, start: int, end: int) -> Iterator[T]:
        for level, cells in self._levels.items():
            first, last = (start >> level) - 1, (end - 1) >> level
            for cell in range(first, last + 1) if last - first < len(cells) else cells:
                if first <= cell <= last and cell in cells:
                    yield cells[cell]


class _Cell(dict[tuple[int, int, Area], None]):
    """Its bounds spare a look at each of many ranges that end just short of another."""

    __slots__ = ("high", "low")

    def __init__(self) -> None:
        self.low, self.high = _FAR, -_FAR


class _Ranges:
    """Areas, each under some ranges."""

    def __init__(self) -> None:
        self.count = 0
        self._cells: _Cells[_Cell] = _Cells()

    def add(self, start: int, end: int, area: Area) -> None:
        cell = self._cells.at(start, end, _Cell)
        cell[start, end, area] = None
        cell.low, cell.high = min(cell.low, start), max(cell.high, end)
        self.count += 1

    def remove(self, start: int, end: int, area: Area) -> None:
        cell = self._cells.at(start, end, _Cell)
        del cell[start, end, area]
        if not cell:
            self._cells.drop(start, end)
        self.count -= 1

    def near(self, start: int, end: int) -> Iterator[Area]:
        for cell in self._cells.near(start, end):
            if cell.low < end and start < cell.high:
                for low, high, area in cell:
                    if low < end and start < high:
                        yield area


class Grid:
    """The columns of one matrix all have the same range, so rows are also filed by column.

    To go through an area row by row costs no more than to copy it, and is the last resort.
    """

    def __init__(self) -> None:
        self._ranges = _Ranges()
        self._columns: _Cells[dict[int, _Ranges]] = _Cells()
        """By their whole range, and then by their pitch."""
        self._row_by_row: set[Area] = set()

    def __bool__(self) -> bool:
        return bool(self._ranges.count or self._columns)

    def add(self, area: Area) -> None:
        start, end, pitch, width, _, _ = area
        if not pitch:
            return self._ranges.add(start, end, area)
        by_pitch = self._columns.at(start, end, dict)
        if pitch not in by_pitch:
            if len(by_pitch) >= _FEW_PITCHES and area.height <= _MOST_ROWS:
                self._row_by_row.add(area)
                for row in area.rows():
                    self._ranges.add(*row, area)
                return
            by_pitch[pitch] = _Ranges()
        by_pitch[pitch].add(start % pitch, start % pitch + width, area)

    def remove(self, area: Area) -> None:
        start, end, pitch, width, _, _ = area
        if not pitch:
            self._ranges.remove(start, end, area)
        elif area in self._row_by_row:
            self._row_by_row.remove(area)
            for row in area.rows():
                self._ranges.remove(*row, area)
        else:
            by_pitch = self._columns.at(start, end, dict)
            by_pitch[pitch].remove(start % pitch, start % pitch + width, area)
            if not by_pitch[pitch].count:
                del by_pitch[pitch]
                if not by_pitch:
                    self._columns.drop(start, end)

    def near(self, area: Area) -> Iterator[Area]:
        """Yield, once each, some whose range meets its range: all that share a byte with it."""
        if not (area.pitch or self._columns or self._row_by_row):
            return self._ranges.near(area.start, area.end)
        return self._each_once(area)

    def _each_once(self, area: Area) -> Iterator[Area]:
        known = set()
        for found in self._candidates(area):
            if found.start < area.end and area.start < found.end and found not in known:
                known.add(found)
                yield found

    def _candidates(self, area: Area) -> Iterator[Area]:
        whole = [(area.start, area.end)]
        is_short = area.pitch > 0 and area.height < self._ranges.count
        for start, end in area.rows() if is_short else whole:
            yield from self._ranges.near(start, end)
        for by_pitch in self._columns.near(area.start, area.end):
            for pitch, columns in by_pitch.items():
                # After that many rows, it is in the same columns again.
                count = area.pitch and min(area.height, pitch // gcd(pitch, area.pitch))
                is_short = 0 < count <= columns.count
                for start, end in islice(area.rows(), count) if is_short else whole:
                    first, size = start % pitch, min(end - start, pitch)
                    # A row may run over the end of one line into the next.
                    for turn in first - pitch, first, first + pitch:
                        yield from columns.near(turn, turn + size)
