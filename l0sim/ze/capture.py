"""What becomes of an append while a graph is being captured: forks, joins and recording."""

from collections.abc import Sequence

from attrs import define, field

from l0sim.checks import rules
from l0sim.checks.reporting import Reporter
from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Flag, Op
from l0sim.device.hooks import Hooks
from l0sim.device.objects import (
    Branch,
    CapturedSignal,
    CommandList,
    Event,
    Graph,
    Step,
)
from l0sim.spec.types import ZeResult

_ALLOWED_AFTER_JOIN = frozenset({"barrier", "reset", "signal", "timestamp", "wait"})


@define(eq=False)
class Captures:
    _scheduler: Scheduler
    _hooks: Hooks
    _report: Reporter
    open: set[Graph] = field(init=False, factory=set)

    def begin(self, command_list: CommandList, graph: Graph) -> None:
        graph.branches, graph.ended = [], False
        graph.add_branch(command_list, self._scheduler.caller(), None)
        self.open.add(graph)

    def stop(self, graph: Graph) -> None:
        self.open.remove(graph)
        graph.end()

    def would_take(self, command_list: CommandList, wait: Sequence[Event]) -> bool:
        return command_list.can_capture and (
            command_list.branch is not None or any(event.captured for event in wait)
        )

    def check_events(
        self, command_list: CommandList, signal: Event | None, wait: Sequence[Event]
    ) -> None:
        graph = command_list.branch.graph if command_list.branch else None
        for event in wait:
            if event.captured is None:
                continue
            source = event.captured.branch.graph
            waits = f"waits in {command_list} for {event}, which is captured in {source}"
            if not command_list.can_capture:
                why = "Only an asynchronous immediate list can be forked into a capture."
                self._report.refuse(
                    rules.GRAPH_FORK_KIND,
                    ZeResult.INVALID_COMMAND_LIST_TYPE,
                    waits,
                    why,
                    about=[event],
                )
            graph = graph or source
            if source is not graph:
                why = f"That would merge it with {graph}."
                self._report.refuse(
                    rules.GRAPH_MERGE,
                    ZeResult.GRAPH_CAPTURE_MERGE_ATTEMPT,
                    waits,
                    why,
                    about=[event],
                )
        if signal is None or signal.captured is None or self.would_take(command_list, wait):
            return
        if signal.event_kind.counter_flags and not signal.is_external:
            self._report.refuse(
                rules.GRAPH_INTERNAL_EVENT,
                ZeResult.GRAPH_INTERNAL_EVENT,
                f"would signal {signal} from {command_list}, which is not capturing",
                f"The event is internal to {signal.captured.branch.graph} until its capture ends.",
                about=[signal],
            )

    def take(
        self, command_list: CommandList, op: Op, signal: Event | None, wait: Sequence[Event]
    ) -> None:
        """Record `op`. The flags of its counter-based signals stand for those of each replay."""
        branch = command_list.branch or self._fork(command_list, wait)
        flags, external_waits = [], []
        for event in wait:
            if event.captured is not None:
                source, position, flag = event.captured
                flags.append(flag)
                if source.parent is branch:
                    source.joined_through = max(source.joined_through, position)
            elif event.is_external:
                external_waits.append(event)
            else:
                flags.append(event.flag)
        op.waits = flags
        for event in (*wait, signal) if signal else wait:
            event.may_become_counter = event.implicit_counter = False
            if event.is_external or not event.event_kind.counter_flags:
                op.handles = (*op.handles, event)
        if signal is not None:
            op.rearms_signal = bool(signal.event_kind.counter_flags)
            op.signal = Flag(signal) if op.rearms_signal else signal.flag
            op.signal_event = signal
            signal.captured = CapturedSignal(branch, len(branch.graph.steps), op.signal)
        self._record(Step(branch, op, external_waits))

    def take_lists(self, branch: Branch, lists: Sequence[CommandList]) -> None:
        call = self._scheduler.caller()
        for command_list in lists:
            branch.graph.lists.append((command_list, command_list.ops))
            for op in command_list.ops:
                self._record(Step(branch, op.copy_for(call), ()))

    def _fork(self, command_list: CommandList, wait: Sequence[Event]) -> Branch:
        parent = next(event.captured.branch for event in wait if event.captured)
        return parent.graph.add_branch(command_list, self._scheduler.caller(), parent)

    def _record(self, step: Step) -> None:
        steps = step.branch.graph.steps
        if step.op.kind not in _ALLOWED_AFTER_JOIN:
            step.branch.last_work = len(steps)
        steps.append(step)
        for hook in self._hooks.captured:
            hook(step.op)
