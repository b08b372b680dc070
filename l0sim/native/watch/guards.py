"""The memory of one process that work which the host has not waited for uses, or may use."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from attrs import define

from l0sim.compiled.launch import reach_of
from l0sim.device.addresses import AddressSpace
from l0sim.device.commands import Command, Op
from l0sim.device.grids import Area, Grid
from l0sim.device.masks import Mask
from l0sim.device.memory import Access, MemoryType, Pointer
from l0sim.machine import Machine
from l0sim.native.watch import gaps
from l0sim.native.watch.board import PAGE, Board
from l0sim.native.watch.pages import Cover, Pages, Span, cover_of, span_of
from l0sim.native.watch.unwaited import Unwaited

_STRIKES = 4
"""A guard that has lost pages that often is in the way of a loop, which would take the rest too."""


class Ground(Enum):
    """Why memory is guarded."""

    GUESS = auto()
    """A kernel that has yet to run points into it."""
    ANNOUNCED = auto()
    """A command will touch it, and the race check has yet to hear of that."""
    TOLD = auto()
    FREED = auto()


class _Key(NamedTuple):
    ground: Ground
    mask: Mask | None


@define(eq=False)
class Guard:
    """Commands that touch the same bytes share one."""

    ground: Ground
    access: Access
    area: Area
    """In offsets from the start of the arena."""
    span: Span
    cover: Cover
    holders: int = 0
    strikes: int = 0


class Guards:
    def __init__(self, board: Board, addresses: AddressSpace, machine: Machine) -> None:
        self.pending: OrderedDict[Command, list[Guard]] = OrderedDict()
        """The commands whose accesses the race check has yet to hear of, oldest first."""
        self.batched: dict[Op, list[Guard]] = {}
        """Work that the program has asked for, and that its adapter has yet to submit."""
        self.roaming: set[Command | Op] = set()
        """Those that may touch any memory."""
        self.has_changed = False
        """Whether anything has happened since `publish`."""
        self._told: dict[Command, list[Guard]] = {}
        self._unwaited = Unwaited(self._forget, machine.arbiter.intents)
        self._addresses = addresses
        self._arena = addresses.arenas[0]
        self._sight = machine.sight
        self._pages = Pages(board, self._arena.address)
        self._grid = Grid()
        self._by_area: dict[Area, dict[_Key, Guard]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_area or self.roaming)

    def expect(self, command: Command) -> None:
        """Guard for one that is yet to be placed."""
        guards = self._hold_for(command, command.op)
        if guards or command in self.roaming:
            self.pending[command] = guards
            self._unwaited.add(command)

    def batch(self, op: Op) -> None:
        self.batched[op] = self._hold_for(op, op)

    def unbatch(self, op: Op) -> None:
        self.has_changed = True
        self.roaming.discard(op)
        self.release(self.batched.pop(op, ()))

    def tell(self, command: Command, accesses: Iterable[Access]) -> None:
        if guards := self.hold(Ground.TOLD, accesses):
            self._told.setdefault(command, []).extend(guards)
            self._unwaited.add(command)

    def expect_no_more(self, command: Command) -> None:
        self.has_changed = True
        self.roaming.discard(command)
        self.release(self.pending.pop(command, ()))

    def hold(self, ground: Ground, accesses: Iterable[Access]) -> list[Guard]:
        guards = []
        for access in accesses:
            if access.size and (start := self.offset_of(access.pointer)) is not None:
                guard = self._find_or_add(ground, access, start)
                guard.holders += 1
                guards.append(guard)
        return guards

    def release(self, guards: Iterable[Guard]) -> None:
        for guard in guards:
            guard.holders -= 1
            if not guard.holders:
                self._count(guard, -1)
                alike = self._by_area[guard.area]
                del alike[_Key(guard.ground, guard.access.mask)]
                if not alike:
                    del self._by_area[guard.area]
                    self._grid.remove(guard.area)

    def offset_of(self, pointer: Pointer) -> int | None:
        """Return where it is in the arena, if it is."""
        allocation = pointer.allocation
        if allocation.type not in (MemoryType.HOST, MemoryType.SHARED):
            return None
        address = self._addresses.known_address(allocation)
        offset = -1 if address is None else address + pointer.offset - self._arena.address
        if allocation.original:
            self._sight.miss(gaps.IMPORTED)
        return offset if 0 <= offset < self._arena.size else None

    def near(self, start: int, end: int) -> Iterator[Guard]:
        """Yield those whose range meets those offsets."""
        for area in self._grid.near(Area(start, end, 0, 0, False, False)):
            yield from self._by_area[area].values()

    def on(self, spans: Iterable[Span]) -> list[Guard]:
        """Return those that keep any of those pages guarded."""
        found = {
            guard: None
            for first, last in spans
            for guard in self.near(PAGE * first, PAGE * last)
            if guard.cover is None or guard.cover[_within(guard, first, last)].any()
        }
        return [*found]

    def lift(self, guard: Guard, spans: Iterable[Span]) -> None:
        """Have it leave those pages open."""
        self._count(guard, -1)
        guard.strikes += 1
        if guard.cover is None or guard.strikes >= _STRIKES:
            guard.cover = np.full(guard.span[1] - guard.span[0], guard.strikes < _STRIKES)
        for span in spans:
            guard.cover[_within(guard, *span)] = False
        self._count(guard, 1)

    def publish(self) -> None:
        self.has_changed = False
        in_use = (span_of(area.start, area.end) for area in self._by_area)
        if not self._pages.publish(bool(self.roaming), in_use):
            self._sight.miss(gaps.SCATTERED)

    def _hold_for(self, work: Command | Op, op: Op) -> list[Guard]:
        self.has_changed = True
        guards, reach = self.hold(Ground.ANNOUNCED, op.accesses), reach_of(op)
        if op.on_host or (reach and reach.goes_further):
            self.roaming.add(work)
        elif reach:
            guards += self.hold(Ground.GUESS, map(_all_around, reach.pointers))
        return guards

    def _find_or_add(self, ground: Ground, access: Access, start: int) -> Guard:
        end = min(start + access.size, self._arena.size)
        area = Area.of(access)._replace(start=start, end=end, atomic=False)
        if area not in self._by_area:
            self._by_area[area] = {}
            self._grid.add(area)
        alike, key = self._by_area[area], _Key(ground, access.mask)
        if key not in alike:
            cover = cover_of(access, start) if end == start + access.size else None
            alike[key] = Guard(ground, access, area, span_of(start, end), cover)
            self._count(alike[key], 1)
        return alike[key]

    def _count(self, guard: Guard, change: int) -> None:
        self.has_changed = True
        self._pages.count(guard.span, guard.cover, guard.area.writes, change)

    def _forget(self, command: Command) -> None:
        self.expect_no_more(command)
        self.release(self._told.pop(command, ()))


def _within(guard: Guard, first: int, last: int) -> slice:
    return slice(max(first - guard.span[0], 0), max(last - guard.span[0], 0))


def _all_around(pointer: Pointer) -> Access:
    """A pointer to the end of one block is also one to the start of the next."""
    allocation = pointer.allocation
    blocks = [block for block in ((pointer + -1).block, pointer.block) if block]
    start, end = (blocks[0].start, blocks[-1].end) if blocks else (0, allocation.size)
    return Access(Pointer(allocation, start), end - start, True)
