"""Keeps freed USM guarded for a while, so that a use of it is seen."""

from collections import OrderedDict
from collections.abc import Sequence

from l0sim.device.memory import Access, Pointer
from l0sim.native.watch.board import PAGE, TOUCHES
from l0sim.native.watch.guards import Ground, Guard, Guards
from l0sim.native.watch.pages import Span

_KEPT = 64
"""The latest ranges. A use of an older one is not seen."""
_MOST_CREDIT = 8 * TOUCHES
"""Faults, which are mostly those of live neighbours."""
_CREDIT_OF_A_FREE = 16


class Quarantine:
    def __init__(self, guards: Guards) -> None:
        self._guards = guards
        self._held: OrderedDict[Guard, None] = OrderedDict()
        self._credit = _MOST_CREDIT

    def add(self, pointer: Pointer, size: int) -> None:
        self._credit = min(self._credit + _CREDIT_OF_A_FREE, _MOST_CREDIT)
        if self._credit < 0:  # Then only the pages that it has to itself.
            lead = -pointer.offset % PAGE
            pointer, size = pointer + lead, max(size - lead, 0) // PAGE * PAGE
        self.reuse(pointer, size)
        for guard in self._guards.hold(Ground.FREED, [Access(pointer, size, True)]):
            self._held[guard] = None
        if len(self._held) > _KEPT:
            self._release([next(iter(self._held))])

    def reuse(self, pointer: Pointer, size: int) -> None:
        if self._held and (start := self._guards.offset_of(pointer)) is not None:
            self._release([g for g in self._held if g.area.start - size < start < g.area.end])

    def charge(self, spans: Sequence[Span], faults: int) -> None:
        """Take faults on those pages. What is in the way of a loop is let go."""
        hit = [
            guard
            for guard in self._held
            if any(first < guard.span[1] and guard.span[0] < last for first, last in spans)
        ]
        if hit:
            self._credit -= faults
            if self._credit < 0 or faults >= TOUCHES:
                self._release(hit)

    def _release(self, guards: list[Guard]) -> None:
        for guard in guards:
            del self._held[guard]
        self._guards.release(guards)
