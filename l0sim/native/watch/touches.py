"""Turns what a process has recorded into accesses, and hands those to the checks."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import frozen

from l0sim.core.calls import Call
from l0sim.core.places import Location
from l0sim.device.addresses import AddressSpace
from l0sim.device.commands import Command
from l0sim.device.grids import Area, Grid
from l0sim.device.masks import Mask
from l0sim.device.memory import Access, Pointer
from l0sim.machine import Machine
from l0sim.native.backtraces import Backtrace
from l0sim.native.watch import gaps
from l0sim.native.watch.board import Kind, Touch
from l0sim.native.watch.guards import Ground, Guards
from l0sim.native.watch.pages import joined

Ranges = list[tuple[int, int]]
"""Starts and ends, as offsets in the arena."""
_Written = tuple[int, Access]
"""With the offset at which it starts."""

_FEW_RANGES = 4
_MAX_MASK_BYTES = 2**20


@frozen
class _InHostFunction:
    """The `Origin` of an access that is the work of a command."""

    stack: Backtrace
    base: None = None
    host_may_join: bool = False

    def line_at(self, offset: int) -> Location | None:
        return self.stack.source


class _Undecided(NamedTuple):
    """Loose reads that a command which has yet to tell its accesses may prove real."""

    step: int
    stack: Backtrace
    reads: Ranges


class Judge:
    """A loose read counts only if unfinished work writes all of it: some part is surely used."""

    def __init__(
        self,
        machine: Machine,
        addresses: AddressSpace,
        guards: Guards,
        stack_of: Callable[[int], Backtrace],
    ) -> None:
        self.latest_step = 0
        """That of the last access of the program's own."""
        self._host = machine.host
        self._sight = machine.sight
        self._addresses = addresses
        self._base = addresses.arenas[0].address
        self._guards = guards
        self._stack_of = stack_of
        self._grid = Grid()
        self._undecided: dict[Area, deque[_Undecided]] = {}
        self._by_age: deque[Area] = deque()

    def take(self, touches: Iterable[Touch], host_function: Command | None) -> None:
        self._drop_the_decided()
        by_site: defaultdict[tuple[int, int], Ranges] = defaultdict(list)
        for address, size, number, kind in touches:
            by_site[number, kind].append((address - self._base, address - self._base + size))
        for (number, kind), ranges in by_site.items():
            stack = self._stack_of(number)
            if stack.ends_in_the_program:
                command = host_function if kind & Kind.IN_HOST_FUNCTION else None
                if kind & Kind.LOOSE:
                    ranges = self._sift(stack, sorted(set(ranges)), keeps=command is None)
                self._hand_on(stack, ranges, bool(kind & Kind.WRITES), command)

    def hear(self, command: Command, accesses: Iterable[Access]) -> None:
        """Take what a command touches, which may decide loose reads from before it ran."""
        if not self._undecided:
            return
        starts = ((self._guards.offset_of(each.pointer), each) for each in accesses if each.writes)
        written = [(start, access) for start, access in starts if start is not None]
        areas = (Area(start, start + each.size, 0, 0, False, False) for start, each in written)
        for area in dict.fromkeys(found for each in areas for found in self._grid.near(each)):
            for step, stack, reads in reversed(self._undecided[area]):
                if step <= command.epoch:
                    break
                self._hand_on(stack, self._covered(reads, written), False, None)

    def _sift(self, stack: Backtrace, reads: Ranges, keeps: bool) -> Ranges:
        """Return those that are known to count."""
        start, end = reads[0][0], max(end for _, end in reads)
        guards = [guard for guard in self._guards.near(start, end) if guard.area.writes]
        known = (Ground.TOLD, Ground.FREED)
        if keeps and (self._guards.roaming or any(each.ground not in known for each in guards)):
            self.latest_step = self._host.touch(None, ())
            area = Area(start, end, 0, 0, False, False)
            if area not in self._undecided:
                self._undecided[area] = deque()
                self._grid.add(area)
            self._undecided[area].append(_Undecided(self.latest_step, stack, reads))
            self._by_age.append(area)
        written = [(each.area.start, each.access) for each in guards if each.ground in known]
        return self._covered(reads, written) if written else []

    def _covered(self, reads: Ranges, written: Sequence[_Written]) -> Ranges:
        covered = []
        for start, end in reads:
            flags = np.zeros(end - start, np.bool_)
            for at, access in written:
                low, high = max(start, at), min(end, at + access.size)
                if low < high:
                    shift = access.pointer.offset - at
                    flags[low - start : high - start] |= access.flags(low + shift, high + shift)
            if flags.all():
                covered.append((start, end))
            elif flags.any():
                self._sight.miss(gaps.PARTLY)
        return covered

    def _drop_the_decided(self) -> None:
        oldest = next(iter(self._guards.pending), None)
        while self._by_age:
            waiting = self._undecided[self._by_age[0]]
            if oldest is not None and oldest.issued_at < waiting[0].step:
                return
            area = self._by_age.popleft()
            waiting.popleft()
            if not waiting:
                del self._undecided[area]
                self._grid.remove(area)

    def _hand_on(
        self, stack: Backtrace, ranges: Ranges, writes: bool, command: Command | None
    ) -> None:
        accesses = [*self._accesses(joined(ranges), writes)]
        if accesses and command:
            origin = _InHostFunction(stack)
            self._host.touch_as(command, [each._replace(origin=origin) for each in accesses])
        elif accesses:
            function = "host.write" if writes else "host.read"
            call = Call(function, accesses[0].pointer, stack, True, within=stack)
            self.latest_step = self._host.touch(call, accesses)

    def _accesses(self, ranges: Ranges, writes: bool) -> Iterator[Access]:
        """Many ranges that lie close together are one mask."""
        group: Ranges = []
        first: Pointer | None = None
        for start, end in ranges:
            reach = min(first.reach, _MAX_MASK_BYTES) if first else 0
            if first and end - group[0][0] <= reach:
                group.append((start, end))
                continue
            if first:
                yield from _of_one_block(first, group, writes)
            first, group = self._addresses.nearest(self._base + start), [(start, end)]
        if first:
            yield from _of_one_block(first, group, writes)


def _of_one_block(first: Pointer, ranges: Ranges, writes: bool) -> Iterator[Access]:
    origin = ranges[0][0]
    if len(ranges) <= _FEW_RANGES:
        yield from (Access(first + (start - origin), end - start, writes) for start, end in ranges)
        return
    flags = np.zeros(ranges[-1][1] - origin, np.bool_)
    for start, end in ranges:
        flags[start - origin : end - origin] = True
    yield Access(first, len(flags), writes, mask=Mask.of(flags))
