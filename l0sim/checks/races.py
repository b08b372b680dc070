"""Accesses to the same bytes, one of them a write, in no order that the device guarantees."""

from collections.abc import Callable, Hashable

from l0sim.checks import rules
from l0sim.core.calls import Call
from l0sim.core.findings import Findings
from l0sim.core.places import LogLine
from l0sim.core.scheduler import Scheduler
from l0sim.core.units import format_bytes
from l0sim.device.commands import Access, Command
from l0sim.device.history import History, Use
from l0sim.device.hooks import Hooks
from l0sim.device.host_functions import DriverThread
from l0sim.device.memory import MemoryType
from l0sim.device.ordering import Node, Order


class _HostStep(Node):
    """A read or write by a thread of the program."""

    __slots__ = ("call", "function")

    def __init__(self, step: int, function: str, call: Call) -> None:
        super().__init__([], step)
        self.seen, self.seen_at = True, step
        self.function = function
        self.call = call


def _verb(access: Access) -> str:
    return "writes" if access.writes else "reads"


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
    return earlier.function, earlier.where, later.where, allocation.made_at


class RaceCheck:
    def __init__(
        self, hooks: Hooks, scheduler: Scheduler, order: Order, findings: Findings
    ) -> None:
        self.doubt: Callable[[Call, Call], str | None] = lambda _, __: None
        """Why the work of two calls may be ordered in a way that the machine does not see."""
        self._scheduler = scheduler
        self._order = order
        self._findings = findings
        hooks.placed.append(self._placed)
        hooks.host_accessing.append(self._accessing)

    def _placed(self, command: Command) -> None:
        for access in command.op.accesses:
            self._add(command, access)

    def _accessing(self, access: Access) -> None:
        thread = self._scheduler.current
        if isinstance(thread, DriverThread):
            self._add(thread.command, access)
        else:
            self._order.step = step = self._order.step + 1
            self._add(_HostStep(step, thread.driver_function, self._scheduler.caller()), access)

    def _add(self, node: Node, access: Access) -> None:
        if not access.size:
            return
        allocation = access.pointer.allocation
        history = allocation.history
        if history is None:
            history = allocation.history = History()
        horizon = self._order.horizon
        if rival := history.add(node, access, horizon if horizon < node.epoch else node.epoch):
            # In the program's order, so that the words do not depend on which was checked first.
            first, second = sorted((rival, Use(node, access)), key=lambda use: use.node.issued_at)
            self._report(first, second)

    def _report(self, first: Use, second: Use) -> None:
        earlier, later = first.node, second.node
        assert isinstance(earlier, Command), "whatever comes after a host access follows it"
        op, what = earlier.op, _range(second.access)
        unordered = f"is not ordered after {op}, which {_verb(first.access)} them"
        if isinstance(later, _HostStep):
            under = "" if later.call.function == later.function else f", under {later.call},"
            self._findings.add(
                rules.MEM_RACE,
                later.call,
                f"{later.function}{under} of {what} {unordered}",
                op.why_unordered(),
                f"It was appended by {op.call.located}.",
                f"Missing: a host wait for {op.signal_event or 'its list or queue'}.",
                cause=(later.function, _cause(op.call, later.call, second.access)),
            )
            return
        assert isinstance(later, Command)
        doubt = self.doubt(op.call, later.op.call)
        self._findings.add(
            rules.MEM_RACE,
            later.op.call,
            f"{later.op}, which {_verb(second.access)} {what}, {unordered}",
            f"First:  the {op.kind} of {_range(first.access)}, from {op.call.located}.",
            f"Second: the {later.op.kind} of {what}, from {later.op.call.located}.",
            _missing_edge(earlier, later),
            *([f"This is a warning, as {doubt}."] if doubt else []),
            cause=_cause(op.call, later.op.call, second.access),
            severity="warning" if doubt else None,
        )
