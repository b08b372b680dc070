"""Turns what a process has recorded into accesses, and hands those to the checks."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import frozen

from l0sim.checks import rules
from l0sim.core.calls import Call
from l0sim.core.places import Location
from l0sim.core.sight import Watch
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
        self._findings = machine.findings
        self._addresses = addresses
        self._base = addresses.arenas[0].address
        self._guards = guards
        self._stack_of = stack_of
        self._grid = Grid()
        self._undecided: dict[Area, deque[_Undecided]] = {}
        self._by_age: deque[Area] = deque()

    def take(self, touches: Iterable[Touch], host_function: Command | None) -> None:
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
        since = command.asked_at if command.asked_at < command.issued_at else command.epoch
        for area in dict.fromkeys(found for each in areas for found in self._grid.near(each)):
            for step, stack, reads in reversed(self._undecided[area]):
                if step <= since:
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
        freed, told = (
            [(each.area.start, each.access) for each in guards if each.ground is ground]
            for ground in (Ground.FREED, Ground.TOLD)
        )
        return [
            *self._covered(reads, told),
            *(read for read, is_all in _met(reads, freed) if is_all),
        ]

    def _covered(self, reads: Ranges, written: Sequence[_Written]) -> Ranges:
        met = [*_met(reads, written)]
        if not all(is_all for _, is_all in met):
            self._sight.miss(gaps.PARTLY)
        return [read for read, is_all in met if is_all]

    def drop_the_decided(self) -> None:
        oldest = next(iter(self._guards.pending), None)
        while self._by_age and not self._guards.batched:
            waiting = self._undecided[self._by_age[0]]
            if oldest is not None and oldest.asked_at < waiting[0].step:
                return
            area = self._by_age.popleft()
            waiting.popleft()
            if not waiting:
                del self._undecided[area]
                self._grid.remove(area)

    def _hand_on(
        self, stack: Backtrace, ranges: Ranges, writes: bool, command: Command | None
    ) -> None:
        accesses = [*self._accesses(sorted(ranges), writes)]
        if accesses and command:
            origin = _InHostFunction(stack)
            self._host.touch_as(command, [each._replace(origin=origin) for each in accesses])
        elif accesses:
            function = "host.write" if writes else "host.read"
            call = Call(function, accesses[0].pointer, stack, True, within=stack)
            self.latest_step = self._host.touch(call, accesses)
            # The check of blocks has judged those that an adapter handed out.
            for pointer, size, *_ in accesses if Watch.BLOCKS in self._sight.watched else ():
                if pointer.allocation.blocks is None and (problem := pointer.fault(size)):
                    message, cause = f"{function} {problem}", stack.source
                    self._findings.add(rules.MEM_ACCESS, call, message, cause=cause)

    def _accesses(self, ranges: Ranges, writes: bool) -> Iterator[Access]:
        """Many ranges that lie close together are one mask."""
        index = 0
        while index < len(ranges):
            start, count = ranges[index][0], 1
            first = self._addresses.nearest(self._base + start)
            limit = start + min(_room_at(first), _MAX_MASK_BYTES) if first else 0
            while index + count < len(ranges) and ranges[index + count][1] <= limit:
                count += 1
            if first:
                yield from _of_one_block(first, joined(ranges[index : index + count]), writes)
            index += count


def _met(reads: Ranges, written: Sequence[_Written]) -> Iterator[tuple[tuple[int, int], bool]]:
    """Yield the reads that meet what is written, and whether that is all of their bytes."""
    for start, end in reads if written else ():
        flags = np.zeros(end - start, np.bool_)
        for at, access in written:
            low, high = max(start, at), min(end, at + access.size)
            if low < high:
                shift = access.pointer.offset - at
                flags[low - start : high - start] |= access.flags(low + shift, high + shift)
        if flags.any():
            yield (start, end), bool(flags.all())


def _room_at(pointer: Pointer) -> int:
    """Touches of two blocks that lie side by side must not become one that overruns the first."""
    if pointer.allocation.blocks is None:
        return pointer.reach
    block = pointer.block_at()
    return block.end - pointer.offset if block else 0


def _of_one_block(first: Pointer, ranges: Ranges, writes: bool) -> Iterator[Access]:
    origin = ranges[0][0]
    if len(ranges) <= _FEW_RANGES:
        yield from (Access(first + (start - origin), end - start, writes) for start, end in ranges)
        return
    flags = np.zeros(ranges[-1][1] - origin, np.bool_)
    for start, end in ranges:
        flags[start - origin : end - origin] = True
    yield Access(first, len(flags), writes, mask=Mask.of(flags))
