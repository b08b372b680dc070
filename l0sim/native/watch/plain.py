"""Finds that plain host memory has changed under a copy which the program had not waited for.

Stacks and heaps cannot be guarded, so the bytes are compared instead. That misses reads, and
cannot name the line that wrote.
"""

import zlib

import numpy as np
from attrs import define, field

from l0sim.checks import rules
from l0sim.core.units import format_bytes
from l0sim.device.commands import Command
from l0sim.device.grids import Area, Grid
from l0sim.device.memory import Access, MemoryType
from l0sim.machine import Machine
from l0sim.native.process import Fault, Process
from l0sim.native.watch import gaps
from l0sim.native.watch.unwaited import Unwaited

_MAX_BYTES = 2**26
_PART_BYTES = 2**18
_UNMAPPED = -1
_OF_THE_PROGRAMS_OWN_MEMORY = ("urEnqueueUSMMemcpy", "urEnqueueUSMMemcpy2D")
"""In other calls a runtime may rely on what it knows of its adapter."""
_JUDGED = "ze", "urEnqueueUSMMemcpy", "urEnqueueMemBufferRead", "urEnqueueMemBufferWrite"
"""How the calls start whose memory is the program's, and not a runtime's."""


@define(eq=False)
class _Sample:
    """Of the bytes that some commands use."""

    digest: int | None = None
    """None while the device's own change to them has yet to be taken in."""
    era: int = 0
    taken_at: int = -1
    changes: int = 0
    users: dict[Command, int] = field(factory=dict)
    """Each with the count of changes from before it."""


def _area_of(access: Access) -> Area:
    return Area.of(access)._replace(writes=False)


class PlainMemory:
    """That of one process."""

    def __init__(self, machine: Machine, process: Process) -> None:
        self._machine = machine
        self._order = machine.arbiter.order
        self._process = process
        self._samples: dict[Area, _Sample] = {}
        self._grid = Grid()
        self._accesses: dict[Command, list[Access]] = {}
        self.overwritten: set[Area] = set()
        """What `take_in_writes` has yet to."""
        self._era = 0
        """Counts host functions, which may validly write anything."""
        self._by_the_program = Unwaited(self._waited, machine.arbiter.intents)
        self._by_the_adapter = Unwaited(self._waited, None)

    def submitted(self, command: Command) -> None:
        if not command.call.function.startswith(_JUDGED):
            return
        accesses = [each for each in command.op.accesses if each.pointer.allocation.spans_a_process]
        for area in map(_area_of, accesses):
            if area not in self._samples:
                self._samples[area] = _Sample()
                self._grid.add(area)
            sample = self._take(area)
            sample.users[command] = sample.changes
        if accesses:
            self._order.advance()  # So that a signal from the host is known to come after this.
            self._accesses[command] = accesses
            is_own = command.call.function in _OF_THE_PROGRAMS_OWN_MEMORY
            (self._by_the_program if is_own else self._by_the_adapter).add(command)

    def ending(self, command: Command) -> None:
        self._era += command.op.on_host
        for access in command.op.accesses if self._samples else ():
            if access.writes and access.pointer.allocation.type is MemoryType.UNKNOWN:
                self._overwriting(command, access)

    def take_in_writes(self) -> None:
        """Call this before the program goes on."""
        while self.overwritten:
            if (area := self.overwritten.pop()) in self._samples:
                self._take(area)

    def _overwriting(self, command: Command, access: Access) -> None:
        if command not in self._accesses:
            self._era += 1  # Such as a timestamp, whose address is not kept.
            return
        area = _area_of(access)
        if self._samples[area].digest is not None:
            self._take(area)
        self.overwritten.add(area)
        for other in self._grid.near(area):
            self._samples[other].digest = None

    def _take(self, area: Area) -> _Sample:
        sample = self._samples[area]
        digest = self._digest(area)
        if sample.era == self._era and sample.digest not in (None, _UNMAPPED, digest):
            sample.changes += not self._process.ended
        sample.digest, sample.era, sample.taken_at = digest, self._era, self._order.step
        return sample

    def _digest(self, area: Area) -> int:
        start, end, pitch, width, _, _ = area
        if end - start > _MAX_BYTES:
            self._machine.sight.miss(gaps.LARGE_COPY.format(format_bytes(_MAX_BYTES)))
            end = start + _MAX_BYTES
        digest = 0
        for at in range(start, end, _PART_BYTES):
            try:
                part = self._process.read(at, min(end - at, _PART_BYTES))
            except Fault:
                return _UNMAPPED
            if pitch:
                in_rows = np.arange(at - start, at - start + len(part)) % pitch < width
                part = np.frombuffer(part, np.uint8)[in_rows].tobytes()
            digest = zlib.crc32(part, digest)
        return digest

    def _waited(self, command: Command) -> None:
        # What the host wrote before it let the copy start is no race.
        is_judged = command.ended and command.epoch <= command.issued_at
        # Nor is what it wrote after a wait that we hear of late, or that returned too soon.
        intent = command.asked
        is_judged &= intent is None or intent.known_from >= self._order.step
        for access in self._accesses.pop(command):
            sample = self._samples.get(area := _area_of(access))
            if sample is None or command not in sample.users:
                continue
            if is_judged and sample.digest is not None and sample.taken_at != self._order.step:
                self._take(area)
            if sample.users.pop(command) != sample.changes and is_judged:
                self._report(command, access, sample.digest == _UNMAPPED)
            if not sample.users:
                del self._samples[area]
                self._grid.remove(area)

    def _report(self, command: Command, access: Access, is_unmapped: bool) -> None:
        op, call = command.op, command.call
        role = "destination" if access.writes else "source"
        is_own = call.is_the_programs_own or call.function in _OF_THE_PROGRAMS_OWN_MEMORY
        self._machine.findings.add(
            rules.MEM_RACE,
            call,
            f"the host {'unmapped' if is_unmapped else 'changed or freed'} the {role} of the "
            f"{op.kind} before it had waited for that",
            f"The {op.kind} {'writes' if access.writes else 'reads'} {format_bytes(access.size)} "
            "of plain host memory, in which l0sim sees a change but not the line that made it.",
            f"Missing: a wait for the {op.kind} before that memory is written, freed or left.",
            cause=(role, call.where),
            blame="program" if is_own else "unknown",
            objects=[op.home],
        )
