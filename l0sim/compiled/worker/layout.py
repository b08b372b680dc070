"""What rewritten kernels, the worker and l0sim agree on about the shadow.

The shadow is a sparse memory file with a plane for each kind of access. A kernel that touches a
byte first stores a mark at the byte's address plus a shift, plus the start of the plane. The shift
depends on the pointer that the address was computed from, and is looked up in a table.
"""

from enum import IntEnum

PAGE_BYTES = 4096


class Kind(IntEnum):
    """The value is the number of its plane."""

    READ = 0
    WRITE = 1
    ATOMIC_READ = 2
    ATOMIC_WRITE = 3


PLANE_BYTES = (15 << 39) + 1031 * PAGE_BYTES
"""Room for all addresses of USM, and half as much again for the windows of single pointers.

Neither this nor the distance between windows is round. A processor's cache may take addresses with
the same low bits for each other, and kernels were five times slower for it.
"""
SINK_BYTES = 1 << 28
SINK = PLANE_BYTES - (1 << 32)
"""Around here a plane takes the marks for private and local memory. None is read."""
SCANNED_BYTES = SINK - (1 << 32)
SHADOW_BYTES = len(Kind) * PLANE_BYTES + (5 << 40)
"""With room for an address that was computed from a pointer to quite another allocation."""

TABLE_ADDRESS = 1 << 39
"""Between the two places that USM can have. Only this address is built into kernels."""
SLOT_BITS = 11


class Word(IntEnum):
    """The table's 64-bit words. Each of the two ranges has a start, a size and a shift."""

    MULTIPLIER = 0
    """The top bits of its product with a pointer are that pointer's slot."""
    SINK_ADDRESS = 1
    USM = 2
    VARIABLES = 5
    SLOTS = 8
    """Each is a pointer that has a window of its own, and its shift."""


TABLE_WORDS = Word.SLOTS + (2 << SLOT_BITS)
SPARE_ADDRESS = TABLE_ADDRESS + 8 * TABLE_WORDS + PAGE_BYTES
"""A page for the marks of accesses that turn out not to happen."""
