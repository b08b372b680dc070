"""Nothing is reset, reused or destroyed until the host has seen the work that needs it end.

These checks judge by happens-before, so a run that was lucky with its timing still fails.
"""

from collections.abc import Callable, Iterable

from l0sim.checks import rules
from l0sim.checks.begun import BegunUsers
from l0sim.checks.pending_writes import PendingWriteCheck
from l0sim.checks.reporting import Reporter
from l0sim.core.findings import Rule, Severity, Side
from l0sim.device.commands import Command, Op, Point
from l0sim.device.hooks import Hooks
from l0sim.device.memory import Access
from l0sim.device.objects import (
    CommandList,
    CommandQueue,
    Context,
    Event,
    EventPool,
    ExecutableGraph,
    Fence,
    Graph,
    Handle,
    Kernel,
    Memory,
    Module,
)
from l0sim.device.registry import Registry
from l0sim.spec.types import EventPoolFlag


def _some(handles: list[Handle]) -> str:
    more = f" and {len(handles) - 1:,} more are" if len(handles) > 1 else " is"
    return f"{handles[0]}{more}"


def _unwatched_repeat(op: Op) -> bool:
    """Whether a list that runs again renews a signal of its own that nothing has looked at."""
    flag, event = op.signal, op.signal_event
    assert flag is not None
    assert event is not None
    if op.home is None or flag.source is None or flag.source.op is not op:
        return False
    return not (event.seen_by_host or flag.awaited)


class LifetimeCheck:
    def __init__(
        self,
        hooks: Hooks,
        registry: Registry,
        report: Reporter,
        is_lost: Callable[[], bool],
        is_judged_by_block: Callable[[Op, Access], bool],
    ) -> None:
        self._is_judged_by_block = is_judged_by_block
        self._is_lost = is_lost
        self._begun = BegunUsers()
        self._registry = registry
        self._report = report
        hooks.destroying.append(self._destroying)
        hooks.resetting.append(self._resetting)
        hooks.executing.append(self._executing)
        hooks.replaying.append(self._replaying)
        hooks.overwriting.append(self._overwriting)
        PendingWriteCheck(hooks, report)

    def _destroying(self, handle: Handle) -> None:
        match handle:
            case Event() if not handle.event_kind.counter_flags:
                self._require_event_idle(rules.EVENT_DESTROY_IN_USE, "destroyed", handle)
            case EventPool():
                self._require_no_children(rules.POOL_DESTROY_LIVE, handle, [*handle.events])
            case CommandList() if handle.branch:
                problem = f"destroyed {handle} while it is capturing"
                self._report(rules.LIST_DESTROY_IN_USE, problem, handle.branch.since)
            case CommandList():
                self._require_idle(rules.LIST_DESTROY_IN_USE, "destroyed", handle, handle.in_flight)
            case Fence():
                self._require_idle(rules.FENCE_IN_USE, "destroyed", handle, handle.work)
            case CommandQueue():
                self._require_idle(rules.QUEUE_DESTROY_IN_USE, "destroyed", handle, handle.work)
                self._require_no_children(rules.QUEUE_DESTROY_IN_USE, handle, [*handle.fences])
            case Memory():
                blocks, unseen = handle.allocation.blocks, handle.allocation.users
                users = (user for user in unseen if not (blocks and blocks.was_misused_by(user)))
                self._require_idle(rules.MEM_FREE_IN_USE, "freed", handle, users)
            # A lost device refuses to end a capture.
            case Graph() if handle.branches and not handle.ended and not self._is_lost():
                problem = f"destroyed {handle} while it is being captured"
                self._report(rules.GRAPH_DESTROY_IN_USE, problem, handle.branches[0].since)
            case Graph():
                # An instance has its own commands, so only the specification objects.
                instances: list[Handle] = [*handle.instances]
                self._require_no_children(rules.GRAPH_DESTROY_IN_USE, handle, instances, "warning")
            case ExecutableGraph():
                self._require_idle(
                    rules.GRAPH_DESTROY_IN_USE, "destroyed", handle, handle.in_flight
                )
            case Context():
                live = self._registry.everything()
                children = [c for c in live if c.context is handle and c is not handle]
                if not self._report.is_the_programs_own_call:
                    # SYCL releases its cached code after its context. The driver's modules and
                    # kernels never look at theirs, and the leak check has those that stay.
                    # It also knows whether memory that stays is the program's or the adapter's.
                    children = [c for c in children if not isinstance(c, Module | Kernel | Memory)]
                self._require_no_children(rules.CONTEXT_CHILDREN, handle, children)

    def _resetting(self, handle: Handle) -> None:
        if isinstance(handle, Event):
            flag = handle.flag
            # With nothing to clear or to race with, a reset does nothing.
            if (flag.is_set or flag.setters) and flag.users:
                self._require_event_idle(rules.EVENT_RESET_IN_USE, "reset", handle)
        elif isinstance(handle, CommandList):
            self._require_idle(rules.LIST_RESET_IN_USE, "reset", handle, handle.in_flight)
        elif isinstance(handle, Fence):
            self._require_idle(rules.FENCE_IN_USE, "reset", handle, handle.work)

    def _executing(self, command_list: CommandList) -> None:
        in_flight = command_list.in_flight
        self._require_idle(rules.LIST_EXEC_IN_FLIGHT, "ran again", command_list, in_flight)
        self._require_usable(command_list.ops)

    def _replaying(self, executable: ExecutableGraph) -> None:
        for command_list, ops in executable.graph.lists:
            ran = f"ran {executable}, which holds {command_list}"
            about = executable, command_list
            if command_list.destroyed_by is not None:
                problem, by = f"{ran}, a destroyed list", command_list.destruction
                self._report(rules.HANDLE_STALE, problem, by, about=about)
            elif command_list.ops is not ops:
                problem = f"{ran}, a list reset since its capture"
                self._report(rules.LIST_RESET_IN_USE, problem, about=about)
        self._require_usable(step.op for step in executable.steps)

    def _require_usable(self, ops: Iterable[Op]) -> None:
        for op in ops:
            for handle in op.handles:
                if handle.destroyed_by is not None:
                    self._report(
                        rules.HANDLE_STALE,
                        f"ran {op}, which uses the destroyed {handle}",
                        handle.destruction,
                        about=[handle],
                    )
            for access in op.accesses:
                problem = access.pointer.fault(access.size, access.writes)
                if problem and not self._is_judged_by_block(op, access):
                    problem = f"ran {op}, which {problem}"
                    self._report(rules.MEM_ACCESS, problem, op.origin, about=[access.pointer])

    def _overwriting(self, command: Command) -> None:
        op = command.op
        if op.signal_event and not _unwatched_repeat(op):
            self._report.findings.add(
                rules.EVENT_REUSE_NO_RESET,
                op.call,
                f"{op} signalled {op.signal_event}, which was not reset since its last signal",
                "Whoever waits for it passes on the earlier signal.",
                objects=[op.signal_event, op.home],
            )
        if op.resets is not None:
            self._check_appended_reset(command)

    def _check_appended_reset(self, reset: Command) -> None:
        flag = reset.op.resets
        assert flag is not None
        # A use that has yet to start may be meant for a later signal. If it is not, it hangs.
        for user in self._begun.of(flag):
            running = isinstance(user, Command) and not user.ended
            if user is not reset and (running or (user.serial and not reset.follows(user))):
                self._report.findings.add(
                    rules.EVENT_RESET_IN_USE,
                    reset.op.call,
                    f"{reset.op} of {flag.owner} is not ordered after {user.op}, which uses it",
                    user.op.origin,
                    objects=[flag.owner],
                )
            if user is not reset and user.serial:
                del flag.users[user]  # Whatever follows the reset follows that too.

    def _require_event_idle(self, rule: Rule, verb: str, event: Event) -> None:
        # Where the driver turned the event into a counter, only the specification objects.
        severity: Severity | None = "warning" if event.implicit_counter else None
        users: Iterable[Point] = event.flag.users
        if verb == "destroyed" and event.event_kind.flags & EventPoolFlag.IPC:
            # Another process has an event of its own for the same slot.
            users = (u for u in users if u.op.home is None or u.op.home.context is event.context)
        self._require_idle(rule, verb, event, users, severity)

    def _require_idle(
        self,
        rule: Rule,
        verb: str,
        handle: Handle,
        users: Iterable[Point],
        severity: Severity | None = None,
    ) -> None:
        if user := next(iter(users), None):
            problem = f"{verb} {handle} while {user.op} may still need it"
            details = user.op.why_unordered(), user.op.origin
            self._report(rule, problem, *details, about=[handle], severity=severity)

    def _require_no_children(
        self, rule: Rule, parent: Handle, children: list[Handle], severity: Severity | None = None
    ) -> None:
        if children:
            problem = f"destroyed {parent} while {_some(children)} still alive in it"
            child = children[0]
            made = Side("made", child.origin, f"{child} was made by", within=child.made_within)
            self._report(rule, problem, made, about=[parent, child], severity=severity)
