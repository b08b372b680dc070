"""The memory that rewritten kernels leave their marks in, as `layout` describes it."""

import ctypes
import mmap
import os
from collections.abc import Iterator, Sequence
from ctypes import byref, c_int64, c_uint64, c_void_p
from itertools import count

from . import layout
from .layout import PAGE_BYTES, PLANE_BYTES, Kind, Word
from .memory import map_sparse
from .opencl import Refusal

View = tuple[int, int, int]
"""The start and the size of some addresses, and the position in a plane that the start has."""
Rows = tuple[int, int, int, int]
"""The position of the first, their width, their pitch and how many there are."""
Pages = tuple[bytes, bytes]
"""The positions of some pages, and for each what `scan.c` says of its marks."""
Bits = tuple[bytearray, int]
"""With the number of bytes that each stands for."""
Patch = tuple[int, list[Rows] | Bits, int | Pages]
"""Marks that lie together: the first page's position, rows or else bits from there on, and the mark
if they are all the same."""
Harvest = tuple[list[Patch], bytes]
"""With copies of pages that hold different marks."""

MIXED = 256
_MOST_COPIES = 256
_MOST_ROWS = 16
_GAPS = 2**30, 2**18
"""Patches are cut at the first, which parts windows, and if not regular at the second too."""
_IDLE_SCANS = 16
"""To scan a clean page so often costs about as much as to give it back and fault it in again."""
_ARRAYS = {"positions": 8, "marks": 2, "bits_of": 8, "bits": PAGE_BYTES // 8}
"""With the bytes that each has for a page."""
_WORD = 2**64
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


class _Found(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("shadow", *_ARRAYS, "copies")),
        *((name, c_int64) for name in ("most_pages", "most_copies", "pages", "copied", "clean")),
    )


class Shadow:
    def __init__(self, scanner: str) -> None:
        """`scanner` is the library that `scan.c` compiles to. Raises `Refusal` or `OSError`."""
        self._scanner = ctypes.CDLL(scanner)
        self._scanner.next_gap.restype = self._scanner.as_rows.restype = c_int64
        table_bytes = layout.SPARE_ADDRESS + PAGE_BYTES - layout.TABLE_ADDRESS
        map_sparse("the shadow's table", layout.TABLE_ADDRESS, table_bytes)
        self._table = (c_uint64 * layout.TABLE_WORDS).from_address(layout.TABLE_ADDRESS)
        self._file = os.memfd_create("shadow")
        os.ftruncate(self._file, layout.SHADOW_BYTES)
        _require_holes(self._file)
        self._address = map_sparse("a shadow of USM", 0, layout.SHADOW_BYTES, self._file)
        self._table[Word.SINK_ADDRESS] = self._address + layout.SINK
        self._slots: list[int] = []
        self._found = _Found(shadow=self._address, most_copies=_MOST_COPIES)
        self._arrays: dict[str, mmap.mmap] = {}
        self._allocate("copies", _MOST_COPIES * PAGE_BYTES)
        self._rows = (c_int64 * 4 * _MOST_ROWS)()
        self._idle = 0
        self._listed: tuple[int, bytes] | None = None

    def aim(self, usm: View, variables: View, windows: dict[int, int]) -> None:
        """Say where the next kernel's marks go. `windows` has a position for some pointers."""
        table = self._table
        for word, (start, size, position) in ((Word.USM, usm), (Word.VARIABLES, variables)):
            table[word : word + 3] = [start, size, self._address + position - start]
        for slot in self._slots:
            table[slot] = 0
        for attempt in count(1, 2):
            multiplier = table[Word.MULTIPLIER] = pow(_GOLDEN_RATIO, attempt, _WORD)
            slots = [each * multiplier % _WORD >> 64 - layout.SLOT_BITS for each in windows]
            if len(set(slots)) == len(slots):
                break
        self._slots = [Word.SLOTS + 2 * slot for slot in slots]
        for slot, (pointer, position) in zip(self._slots, windows.items(), strict=True):
            table[slot : slot + 2] = [pointer, self._address + position - pointer]

    def marks_for(self, address: int) -> bytes:
        """Return the mark that an address has in each plane, while a kernel runs."""
        words = Word.USM + 2, *(slot + 1 for slot in self._slots)
        positions = [(address + self._table[word] - self._address) % _WORD for word in words]
        positions = [each for each in positions if each < layout.SCANNED_BYTES]
        return bytes(
            max((os.pread(self._file, 1, kind * PLANE_BYTES + p)[0] for p in positions), default=0)
            for kind in Kind
        )

    def harvest(self) -> Harvest:
        """Return the marks since last time, and clear them."""
        found = self._found
        release = self._idle > _IDLE_SCANS * max(found.clean, _IDLE_SCANS)
        self._list_pages()
        found.copied = 0
        self._scanner.harvest(byref(found), release)
        if release:
            self._listed = None
        self._idle = 0 if release else self._idle + found.clean
        patches = [*self._patches(0, found.pages, _GAPS)]
        return patches, self._arrays["copies"][: found.copied * PAGE_BYTES]

    def _list_pages(self) -> None:
        """Kernels only add pages, so the list holds for as long as their number does."""
        found, resident = self._found, os.fstat(self._file).st_blocks * 512 // PAGE_BYTES
        if self._listed and self._listed[0] == resident:
            positions = self._listed[1]
            self._arrays["positions"][: len(positions)] = positions
            found.pages = len(positions) // 8
            return
        self._make_room(resident)
        found.pages = 0
        for start in range(0, len(Kind) * PLANE_BYTES, PLANE_BYTES):
            span = c_int64(start), c_int64(start + layout.SCANNED_BYTES)
            self._scanner.list_pages(byref(found), self._file, *span)
        self._listed = resident, self._arrays["positions"][: 8 * found.pages]

    def _make_room(self, pages: int) -> None:
        found = self._found
        if pages >= found.most_pages:
            found.most_pages = 2 * pages + 1
            for name, size in _ARRAYS.items():
                self._allocate(name, size * found.most_pages)

    def _allocate(self, name: str, size: int) -> None:
        array = self._arrays[name] = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
        setattr(self._found, name, ctypes.addressof(ctypes.c_char.from_buffer(array)))

    def _patches(self, first: int, end: int, gaps: Sequence[int]) -> Iterator[Patch]:
        scanner, found = self._scanner, byref(self._found)
        while first < end:
            last = scanner.next_gap(found, c_int64(first), c_int64(end), c_int64(gaps[0]))
            pages = c_int64(first), c_int64(last)
            sets = scanner.as_rows(found, *pages, self._rows, c_int64(_MOST_ROWS))
            if sets < 0 and gaps[1:]:
                yield from self._patches(first, last, gaps[1:])
            else:
                yield self._patch(first, last, sets)
            first = last

    def _patch(self, first: int, last: int, sets: int) -> Patch:
        positions = self._arrays["positions"][8 * first : 8 * last]
        marks = self._arrays["marks"][2 * first : 2 * last]
        start, mark = int.from_bytes(positions[:8], "little"), int.from_bytes(marks[:2], "little")
        shape: list[Rows] | Bits
        if sets < 0:
            size = int.from_bytes(positions[-8:], "little") + PAGE_BYTES - start
            pages = byref(self._found), c_int64(first), c_int64(last)
            grain = self._scanner.grain_of(*pages)
            shape = (bits := bytearray(size // 8 // grain)), grain
            self._scanner.as_bits(*pages, grain, byref(ctypes.c_char.from_buffer(bits)))
        else:
            shape = [tuple(each) for each in self._rows[:sets]]
        is_plain = mark < MIXED and marks == marks[:2] * (last - first)
        return start, shape, mark if is_plain else (positions, marks)


def _require_holes(file: int) -> None:
    """Some sandboxes do not tell which pages a file has, and every kernel would then seem idle."""
    os.pwrite(file, b"\0", layout.SINK)
    if not os.fstat(file).st_blocks or os.lseek(file, 0, os.SEEK_DATA) < layout.SCANNED_BYTES:
        raise Refusal("this system does not show the holes in a memory file")
