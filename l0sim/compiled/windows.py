"""Where in the shadow one launch leaves its marks, and which memory a position stands for.

Each pointer among the arguments has a window, which tells apart what went through different ones.
As windows lie at the same places in each launch, the shadow's pages are used again.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from l0sim.compiled.worker.layout import PAGE_BYTES, PLANE_BYTES, SCANNED_BYTES
from l0sim.compiled.worker.shadow import View
from l0sim.device.addresses import AddressSpace
from l0sim.device.arena import WIDE
from l0sim.device.memory import Pointer

_STEP = (9 << 30) + 74 * PAGE_BYTES
"""It does not divide the distance from host to device memory, so that a stray mark shows."""
_MARGIN = _STEP // 2
_SKEW = PAGE_BYTES // 2
"""A load waits for an earlier store to the same place in another page."""
_VARIABLES = WIDE.host_bytes + WIDE.device_bytes + 2 * _STEP


class Window(NamedTuple):
    start: int
    """The first position in a plane that is taken to belong to it."""
    shift: int
    """From an address to its position."""
    base: Pointer | None = None
    is_shared: bool = False
    """Whether several arguments have that value."""


class Stretch(NamedTuple):
    """Positions that stand for one allocation, or for the addresses around it."""

    pointer: Pointer | None
    """What the first stands for. None if it is no memory that anything else could touch."""
    size: int
    window: Window | None


class Windows:
    def __init__(
        self,
        addresses: AddressSpace,
        pointers: Sequence[Pointer],
        variables: Mapping[int, Pointer],
    ) -> None:
        """`variables` are the module's, by their addresses in the worker."""
        self._addresses = addresses
        self._variables = sorted(variables.items())
        self.pointers = pointers
        span = addresses.span
        low = min(variables, default=0) // PAGE_BYTES * PAGE_BYTES
        high = max((at + each.allocation.size for at, each in variables.items()), default=0)
        self.has_all_variables = high - low < _STEP
        usm: View = span.start - _MARGIN, len(span) + 2 * _MARGIN, _SKEW
        own: View = low, min(high - low, _STEP), _VARIABLES
        self._own = Window(_VARIABLES - _MARGIN, _VARIABLES - low)
        # With a window for null, such a pointer faults only once its mark is made.
        positions = {0: (cursor := _VARIABLES + 2 * _STEP)}
        self._windows = [Window(0, _SKEW - usm[0]), self._own, Window(cursor - _MARGIN, cursor)]
        cursor += _STEP
        for pointer, count in Counter(pointers).items():
            middle = cursor + _in_steps(pointer.offset)
            end = middle + _in_steps(pointer.allocation.size - pointer.offset)
            if end < SCANNED_BYTES and addresses.known_address(pointer.allocation) is not None:
                address = addresses.address_of(pointer)
                position = positions[address] = middle + (address + _SKEW) % PAGE_BYTES
                self._windows.append(Window(cursor, position - address, pointer, count > 1))
                cursor = end
        self.aim = usm, own, positions

    def stretch_at(self, position: int) -> Stretch:
        """The window is None if the position cannot be explained."""
        position %= PLANE_BYTES
        home = self._windows[bisect_right(self._windows, position, key=_start) - 1]
        if home is self._own:
            return self._of_variables(position - home.shift)
        # Code may reach one allocation from a pointer to another, and so leave its window.
        for window in chain([home], (each for each in self._windows if each.base)):
            if found := self._addresses.stretch_at(position - window.shift):
                return Stretch(*found, window)
        return Stretch(None, PAGE_BYTES - position % PAGE_BYTES, None)

    def _of_variables(self, address: int) -> Stretch:
        for start, pointer in self._variables:
            if address < start:
                return Stretch(None, start - address, self._own)
            if (rest := start + pointer.allocation.size - address) > 0:
                return Stretch(pointer + (address - start), rest, self._own)
        return Stretch(None, _STEP, self._own)


def _start(window: Window) -> int:
    return window.start


def _in_steps(size: int) -> int:
    return -(-(max(size, 0) + _MARGIN) // _STEP) * _STEP
