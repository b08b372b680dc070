"""Accesses to the same bytes, one a write and not both atomic, in no guaranteed order."""

from collections.abc import Callable, Hashable, Sequence

from l0sim.checks import rules
from l0sim.checks.arbiter import Arbiter
from l0sim.core.calls import Call
from l0sim.core.findings import Findings, Side
from l0sim.core.places import LogLine
from l0sim.core.units import format_bytes
from l0sim.device.commands import Command, HostStep
from l0sim.device.history import History, Use
from l0sim.device.hooks import Hooks
from l0sim.device.memory import Access, MemoryType
from l0sim.device.ordering import Node


def _verb(access: Access) -> str:
    return "atomically " * access.atomic + ("writes" if access.writes else "reads")


def _range(access: Access) -> str:
    return f"{format_bytes(access.size)} at {access.pointer}"


def _missing_edge(first: Command, second: Command) -> str:
    earlier, later = first.op, second.op
    if first.stream is second.stream:
        why = "They may overlap on their list or queue. Missing: a barrier between them, or"
    elif first.stream.engine is second.stream.engine:
        why = f"{first.stream.engine} may take their lists in either order. Missing:"
    else:
        why = f"They run apart, on {first.stream.engine} and {second.stream.engine}. Missing:"
    if earlier.signal_event:
        return f"{why} a wait in {later.home} for {earlier.signal_event}, which the first signals."
    return f"{why} an event that the first signals and {later.home} waits for."


def _cause(earlier: Call, later: Call, access: Access) -> Hashable:
    """Races are one finding only if the same two places race on memory from the same place."""
    allocation = access.pointer.allocation
    if isinstance(later.where, LogLine):
        # All of a log's pageable memory is one allocation.
        offset = access.pointer.offset if allocation.type is MemoryType.UNKNOWN else 0
        return str(earlier), str(later), allocation.name, offset
    block = access.pointer.block
    made_at = block.made_by.where if block else allocation.made_at
    return earlier.function, earlier.where, later.where, made_at


class RaceCheck:
    def __init__(self, hooks: Hooks, arbiter: Arbiter, findings: Findings) -> None:
        self.doubt: Callable[[Call, Call], str | None] = lambda _, __: None
        """Why the work of two calls may be ordered in a way that the machine does not see."""
        self._order = arbiter.order
        self._findings = findings
        hooks.accessed.append(self._accessed)

    def _accessed(self, node: Node, accesses: Sequence[Access]) -> None:
        # Whatever is yet to be placed follows what the host had seen when it was submitted.
        unplaced, horizon = self._order.unplaced, node.epoch
        if unplaced and unplaced[0].issued_at < horizon:
            horizon = unplaced[0].issued_at
        for access in accesses:
            allocation = access.pointer.allocation
            if allocation.history is None:
                allocation.history = History()
            for rival in allocation.history.record(node, access, horizon) if access.size else ():
                # In the program's order, so that the words do not depend on which came here first.
                uses = sorted((rival, Use(node, access)), key=lambda use: use.node.issued_at)
                self._report(*uses)
                break

    def _report(self, first: Use, second: Use) -> None:
        earlier, later = first.node, second.node
        assert isinstance(earlier, Command), "whatever comes after a host access follows it"
        op, what = earlier.op, _range(second.access)
        unordered = f"is not ordered after {op}, which {_verb(first.access)} them"
        pointer = second.access.pointer
        block = pointer.block
        memory = block or pointer.allocation
        made = [Side("allocated", block.made_by, f"{memory} comes from")] if block else []
        if isinstance(later, HostStep):
            under = "" if later.call.function == later.function else f", under {later.call},"
            self._findings.add(
                rules.MEM_RACE,
                later.call,
                f"{later.function}{under} of {what} {unordered}",
                op.why_unordered(),
                op.origin,
                f"Missing: a host wait for {op.signal_event or 'its list or queue'}.",
                *made,
                objects=[memory, op.home],
                cause=(later.function, _cause(op.call, later.call, second.access)),
            )
            return
        assert isinstance(later, Command)
        doubt = self.doubt(op.call, later.op.call)
        self._findings.add(
            rules.MEM_RACE,
            later.op.call,
            f"{later.op}, which {_verb(second.access)} {what}, {unordered}",
            Side("first", op.call, f"First:  the {op.kind} of {_range(first.access)}, from"),
            Side("second", later.op.call, f"Second: the {later.op.kind} of {what}, from"),
            _missing_edge(earlier, later),
            *made,
            *([f"This is a warning, as {doubt}."] if doubt else []),
            cause=_cause(op.call, later.op.call, second.access),
            objects=[memory, op.home, later.op.home],
            severity="warning" if doubt else None,
        )
