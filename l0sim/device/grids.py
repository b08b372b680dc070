"""Finds the ranges and rows of one allocation that may share a byte with another."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

from l0sim.device.memory import Access

T = TypeVar("T")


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


class _Cells(Generic[T]):
    """Each range is filed where it starts, among those of about its size."""

    def __init__(self) -> None:
        self._levels: dict[int, dict[int, T]] = {}

    def __bool__(self) -> bool:
        return bool(self._levels)

    def at(self, start: int, end: int, empty: T) -> T:
        level = (end - start - 1).bit_length()
        return self._levels.setdefault(level, {}).setdefault(start >> level, empty)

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


_Columns = _Cells[dict[Area, None]]


class Grid:
    """The columns of one matrix all have the same range, so rows are also filed by column."""

    def __init__(self) -> None:
        self._ranges: _Cells[dict[Area, None]] = _Cells()
        self._rows: _Cells[dict[int, _Columns]] = _Cells()

    def __bool__(self) -> bool:
        return bool(self._ranges or self._rows)

    def add(self, area: Area) -> None:
        start, end, pitch, width, _, _ = area
        if pitch:
            columns = self._rows.at(start, end, {}).setdefault(pitch, _Cells())
            columns.at(start % pitch, start % pitch + width, {})[area] = None
        else:
            self._ranges.at(start, end, {})[area] = None

    def remove(self, area: Area) -> None:
        start, end, pitch, width, _, _ = area
        if not pitch:
            return _remove(self._ranges, start, end, area)
        by_pitch = self._rows.at(start, end, {})
        _remove(by_pitch[pitch], start % pitch, start % pitch + width, area)
        if not by_pitch[pitch]:
            del by_pitch[pitch]
            if not by_pitch:
                self._rows.drop(start, end)

    def near(self, area: Area) -> Iterator[Area]:
        """Yield, once each, those whose range meets its range and whose columns may."""
        start, end = area.start, area.end
        cells = [*self._ranges.near(start, end)]
        for by_pitch in self._rows.near(start, end) if self._rows else ():
            for pitch, columns in by_pitch.items():
                first = start % pitch
                last = first + min(area.width if area.pitch == pitch else end - start, pitch)
                # A row may run over the end of one line into the next.
                turns = (columns.near(first + turn, last + turn) for turn in (-pitch, 0, pitch))
                cells += {id(cell): cell for turn in turns for cell in turn}.values()
        for cell in cells:
            for found in cell:
                if found.start < end and start < found.end:
                    yield found


def _remove(cells: _Cells[dict[Area, None]], start: int, end: int, area: Area) -> None:
    cell = cells.at(start, end, {})
    del cell[area]
    if not cell:
        cells.drop(start, end)
