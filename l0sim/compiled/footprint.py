"""Turns the marks that a launch has left into the accesses that the checks take."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from attrs import frozen

from l0sim.compiled.marking.sites import KernelSites, Site, only_one
from l0sim.compiled.windows import Stretch, Window, Windows
from l0sim.compiled.worker.layout import PAGE_BYTES, PLANE_BYTES, Kind
from l0sim.compiled.worker.shadow import MIXED, Harvest, Pages, Rows
from l0sim.core.places import Location
from l0sim.device.addresses import AddressSpace
from l0sim.device.backing import Bytes
from l0sim.device.masks import Mask
from l0sim.device.memory import Access, Pointer

_LEAST_ROWS = 3
"""Any two ranges of one size are evenly spaced, and are clearer as two."""
_MOST_KEPT, _MOST_COPIES_KEPT = 256, 8
_WRITES = Kind.WRITE, Kind.ATOMIC_WRITE
_ATOMIC = Kind.ATOMIC_READ, Kind.ATOMIC_WRITE


@frozen(eq=False)
class _Marks:
    """Those of one patch. A mark of 0 is one that was not kept, and may be any."""

    kind: Kind
    _kernel: KernelSites
    _pages: int | Pages
    _copies: bytes

    def sites(self) -> list[Site]:
        if isinstance(self._pages, int):
            return self._sites_of({self._pages})
        marks = set(memoryview(self._pages[1]).cast("H"))
        mixed = (set(self._copy(each)) - {0} for each in marks if each >= MIXED)
        return self._sites_of(marks.union(*mixed))

    def sites_at(self, position: int) -> list[Site]:
        if isinstance(self._pages, int):
            return self.sites()
        positions, marks = (memoryview(self._pages[0]).cast("q"), self._pages[1])
        page = bisect_left(positions, position - position % PAGE_BYTES)
        mark = int.from_bytes(marks[2 * page : 2 * page + 2], "little")
        return self._sites_of({self._copy(mark)[position % PAGE_BYTES] if mark >= MIXED else mark})

    def _copy(self, mark: int) -> bytes:
        return self._copies[(mark - MIXED) * PAGE_BYTES :][:PAGE_BYTES]

    def _sites_of(self, marks: set[int]) -> list[Site]:
        of_its_kind = (site for site in self._kernel.sites if site.kind == self.kind)
        return [site for site in of_its_kind if site.mark in marks or 0 in marks]


@frozen(eq=False)
class _Origin:
    base: Pointer | None
    _marks: _Marks
    _shift: int
    """From an offset in the allocation to its position in the shadow."""

    @property
    def host_may_join(self) -> bool:
        return self._marks.kind in _ATOMIC and any(s.host_may_join for s in self._marks.sites())

    def line_at(self, offset: int) -> Location | None:
        return only_one(site.line for site in self._marks.sites_at(offset + self._shift))


class Footprint:
    def __init__(self, kernel: KernelSites, windows: Windows, harvest: Harvest) -> None:
        self.accesses: list[Access] = []
        self.is_whole = windows.has_all_variables
        """Whether every mark could be put down to some memory."""
        self._kernel = kernel
        self._windows = windows
        patches, copies = harvest
        self.may_recur = len(copies) <= _MOST_COPIES_KEPT * PAGE_BYTES
        """Whether it is small, and the same marks will always mean the same."""
        for start, shape, pages in patches:
            kept = b"" if isinstance(pages, int) else copies
            marks = _Marks(Kind(start // PLANE_BYTES), kernel, pages, kept)
            if isinstance(shape, tuple):
                self.may_recur = False
                self._add_bits(marks, start, np.frombuffer(shape[0], np.uint8), shape[1])
            else:
                for rows in shape:
                    self._add_rows(marks, rows)

    def _add_rows(self, marks: _Marks, rows: Rows) -> None:
        """Cut them where they pass from one allocation to the next."""
        start, width, pitch, count = rows
        while count:
            stretch = self._windows.stretch_at(start)
            if width > stretch.size:
                for at, part in self._stretches(start, start + width):
                    self._add(marks, at, part, min(part.size, start + width - at))
                taken = 1
            elif (taken := min((stretch.size - width) // (pitch or 1) + 1, count)) < _LEAST_ROWS:
                self._add(marks, start, stretch, width)
                taken = 1
            else:
                self._add(marks, start, stretch, (taken - 1) * pitch + width, pitch, width)
            start, count = start + taken * pitch, count - taken

    def _add_bits(self, marks: _Marks, start: int, bits: Bytes, grain: int) -> None:
        # To look for the next bit among all the rest would be quadratic in the allocations.
        while len(bits):
            if not bits[first := int((bits[:PAGE_BYTES] != 0).argmax())]:
                start, bits = start + 8 * grain * PAGE_BYTES, bits[PAGE_BYTES:]
                continue
            start, bits = start + 8 * grain * first, bits[first:]
            lead = _lowest_bit(int(bits[0]))
            stretch = self._windows.stretch_at(position := start + grain * lead)
            taken, shared = divmod(lead + -(-stretch.size // grain), 8)
            last = bits[taken : taken + 1] & 2**shared - 1
            bits[taken : taken + 1] ^= last
            count, packed = _trimmed(b"".join((bits[:taken].data, last.data)), lead)
            mask = Mask(packed, grain) if packed else None
            self._add(marks, position, stretch, min(count * grain, stretch.size), mask=mask)
            start, bits = start + 8 * grain * taken, bits[taken:]

    def _stretches(self, start: int, end: int) -> Iterator[tuple[int, Stretch]]:
        while start < end:
            yield start, (stretch := self._windows.stretch_at(start))
            start += stretch.size

    def _add(
        self,
        marks: _Marks,
        position: int,
        stretch: Stretch,
        size: int,
        pitch: int = 0,
        width: int = 0,
        mask: Mask | None = None,
    ) -> None:
        pointer, _, window = stretch
        self.is_whole &= window is not None
        if pointer is not None and window is not None:
            base = self._base_of(pointer, window, marks)
            origin = _Origin(base, marks, position - pointer.offset)
            writes, atomic = marks.kind in _WRITES, marks.kind in _ATOMIC
            self.accesses.append(Access(pointer, size, writes, pitch, width, atomic, mask, origin))

    def _base_of(self, first: Pointer, window: Window, marks: _Marks) -> Pointer | None:
        """Windows go by value, and the end of one block may be the start of the next."""
        base = window.base
        if base is None or first.allocation is not base.allocation or first.offset >= base.offset:
            return base
        if window.is_shared:
            return None
        self.may_recur = False  # Blocks come and go.
        before = (base + -1).block
        is_at_hand = self._kernel.goes_further or any(
            each.block is before for each in self._windows.pointers
        )
        is_in_doubt = before is not None and before is not base.block and is_at_hand
        return None if is_in_doubt and not all(s.is_traced for s in marks.sites()) else base


class Footprints:
    """A loop launches the same kernels on the same memory, so the latest ones are kept."""

    def __init__(self, addresses: AddressSpace) -> None:
        self._addresses = addresses
        self._addresses_at = addresses.changes
        self._windows: dict[tuple[object, ...], Windows] = {}
        self._latest: dict[Windows, tuple[Harvest, Footprint]] = {}

    def windows_of(
        self, kernel: KernelSites, pointers: Sequence[Pointer], variables: Mapping[int, Pointer]
    ) -> Windows:
        """`variables` are those of the kernel's build."""
        if self._addresses_at != self._addresses.changes or len(self._windows) > _MOST_KEPT:
            self._addresses_at, self._windows, self._latest = self._addresses.changes, {}, {}
        key = kernel, *variables.items(), *pointers
        if (windows := self._windows.get(key)) is None:
            windows = self._windows[key] = Windows(self._addresses, pointers, variables)
        return windows

    def of(self, windows: Windows, kernel: KernelSites, harvest: Harvest) -> Footprint:
        if (latest := self._latest.get(windows)) and latest[0] == harvest:
            return latest[1]
        footprint = Footprint(kernel, windows, harvest)
        if footprint.may_recur:
            self._latest[windows] = harvest, footprint
        return footprint


def line_of(kernel: KernelSites, marks: Iterable[int]) -> Location | None:
    """Return the line that made those marks, which are one for each plane."""
    made = {*enumerate(marks)}
    return only_one(site.line for site in kernel.sites if (site.kind, site.mark) in made)


def _lowest_bit(byte: int) -> int:
    return (byte & -byte).bit_length() - 1


def _trimmed(bits: bytes, lead: int) -> tuple[int, bytes | None]:
    """Return the count from bit `lead` to the last that is set, and those bits unless all are."""
    bits = bits.rstrip(b"\0")
    count = 8 * (len(bits) - 1) + bits[-1].bit_length() - lead
    if lead:
        unshifted = np.frombuffer(bits, np.uint8)
        shifted = unshifted >> lead
        shifted[:-1] |= unshifted[1:] << 8 - lead
        bits = shifted.tobytes()
    whole, rest = divmod(count, 8)
    is_solid = bits.count(255, 0, whole) == whole and (not rest or bits[whole] == 2**rest - 1)
    return count, None if is_solid else bits
