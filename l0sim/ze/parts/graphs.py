"""Graphs: beginning and ending a capture, instantiating it and replaying it.

Only the `Ext` functions are modelled, and not their older `Exp` forms.
"""

from collections.abc import Sequence
from typing import NoReturn

from attrs import define

from l0sim.checks import rules
from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.reporting import Reporter
from l0sim.core.calls import Call
from l0sim.core.findings import Evidence, Side
from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Flag, Op, Stream
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.objects import (
    Branch,
    CommandList,
    Context,
    Event,
    ExecutableGraph,
    Graph,
    Step,
)
from l0sim.device.registry import Registry
from l0sim.spec.types import CounterFlag, ZeError, ZeResult
from l0sim.ze.appender import Appender
from l0sim.ze.capture import Captures
from l0sim.ze.declaration import EVENTS, ON_HOST, Needs, acts, appends, creates, destroys, queries


@define(eq=False)
class Graphs:
    _scheduler: Scheduler
    _executor: Executor
    _registry: Registry
    _hooks: Hooks
    _appender: Appender
    _captures: Captures
    _check: ArgumentCheck
    _report: Reporter

    @creates("zeGraphCreateExt", "context - >", needs=ON_HOST)
    def graph_create(self, context: Context) -> Graph:
        """Return an empty graph to capture into."""
        return self._registry.add(Graph(), context)

    @destroys("zeGraphDestroyExt")
    def graph_destroy(self, graph: Graph) -> None:
        """Destroy a graph, which ends its capture if that is open."""
        self._registry.remove(graph)
        if graph in self._captures.open:
            self._captures.stop(graph)

    @acts("zeGraphIsEmptyExt", "graph", needs=Needs.NOTHING)
    def graph_is_empty(self, graph: Graph) -> bool:
        """Return whether it holds no command. One with an unjoined fork is refused."""
        if fork := graph.unjoined_fork():
            self._refuse_unjoined(fork, ZeResult.INVALID_GRAPH)
        return not graph.steps

    @acts("zeCommandListBeginGraphCaptureExt", "command_list -", needs=ON_HOST)
    def command_list_begin_graph_capture(self, command_list: CommandList) -> None:
        """Record the list's appends in a new graph, and run none of them."""
        self._require_not_capturing(command_list)
        if not command_list.can_capture:
            problem = f"was given {command_list}, which is not an asynchronous immediate list"
            self._report.refuse(rules.GRAPH_BEGIN, ZeResult.INVALID_ARGUMENT, problem)
        self._captures.begin(command_list, self._registry.add(Graph(), command_list.context))

    @acts("zeCommandListBeginCaptureIntoGraphExt", "command_list graph -", needs=ON_HOST)
    def command_list_begin_capture_into_graph(
        self, command_list: CommandList, graph: Graph
    ) -> None:
        """Record the list's appends in `graph`, which must be empty, and run none of them."""
        self._check.not_null(graph)
        self._require_not_capturing(command_list)
        if graph.steps or graph in self._captures.open:
            state = "not empty" if graph.steps else "being captured already"
            problem = f"was given {graph}, which is {state}"
            self._report.refuse(
                rules.GRAPH_BEGIN, ZeResult.INVALID_ARGUMENT, problem, about=[graph]
            )
        if not command_list.can_capture:
            problem = f"was given {command_list}, which is not an asynchronous immediate list"
            self._report(rules.GRAPH_BEGIN, problem, "Its appends will not be captured.")
        self._captures.begin(command_list, graph)

    @acts("zeCommandListEndGraphCaptureExt", "command_list - >?")
    def command_list_end_graph_capture(self, command_list: CommandList) -> Graph:
        """End the capture on this list, which began it, and on all its forks.

        GRAPH_UNJOINED_FORKS ends it too. The graph is then the error's `output`.
        """
        branch = command_list.branch
        if branch is None:
            problem = f"was given {command_list}, which is not capturing"
            self._report.refuse(rules.GRAPH_END_IDLE, ZeResult.COMMAND_LIST_NOT_CAPTURING, problem)
        graph = branch.graph
        if branch.parent is not None:
            primary = graph.branches[0].command_list
            problem = f"was given {command_list}, a fork of the capture that {primary} began"
            self._report.refuse(rules.GRAPH_END_FORK, ZeResult.INVALID_ARGUMENT, problem)
        self._captures.stop(graph)
        if fork := graph.unjoined_fork():
            self._refuse_unjoined(fork, ZeResult.GRAPH_UNJOINED_FORKS, graph)
        return graph

    @acts("zeCommandListIsGraphCaptureEnabledExt", "command_list", needs=Needs.NOTHING)
    def command_list_is_graph_capture_enabled(self, command_list: CommandList) -> bool:
        """True on a fork too, from its first captured wait until the whole capture ends."""
        return command_list.branch is not None

    @queries("zeCommandListGetGraphExt")
    def command_list_get_graph(self, command_list: CommandList) -> Graph:
        """Return the graph that the list is capturing into."""
        if command_list.branch is None:
            raise ZeError(ZeResult.COMMAND_LIST_NOT_CAPTURING, f"{command_list} is not capturing")
        return command_list.branch.graph

    @creates("zeGraphInstantiateExt", "graph - >")
    def graph_instantiate(self, graph: Graph) -> ExecutableGraph:
        """Return a graph that can be replayed, from one whose capture has ended."""
        if not graph.ended:
            problem = f"was given {graph}, which holds no finished capture"
            self._report.refuse(rules.GRAPH_INSTANTIATE_OPEN, ZeResult.INVALID_ARGUMENT, problem)
        if fork := graph.unjoined_fork():
            self._refuse_unjoined(fork, ZeResult.INVALID_GRAPH)
        for _, op, _ in graph.steps:
            event = op.signal_event
            # The driver builds an executable graph from regular lists.
            if op.rearms_signal and event and not event.has(CounterFlag.NON_IMMEDIATE):
                problem = f"would signal {event} from {graph}, but it is not for regular lists"
                self._report.refuse(rules.CB_LIST_KIND, ZeResult.INVALID_ARGUMENT, problem)
        primary, *forks = graph.branches
        captured_on = {fork: self._check.immediate(fork.command_list) for fork in forks}
        streams = {
            fork: Stream(on.device, on.engine, on.tenant) for fork, on in captured_on.items()
        }
        executable = ExecutableGraph(graph, primary, tuple(graph.steps), streams)
        graph.instances[executable] = None
        return self._registry.add(executable, graph.context)

    @destroys("zeExecutableGraphDestroyExt")
    def executable_graph_destroy(self, executable: ExecutableGraph) -> None:
        """Destroy an executable graph, which must outlive its replays."""
        self._registry.remove(executable)
        del executable.graph.instances[executable]

    @queries("zeExecutableGraphGetSourceGraphExt", c_only=True)
    def executable_graph_get_source_graph(self, executable: ExecutableGraph) -> Graph:
        """Return the graph that it was instantiated from."""
        return executable.graph

    @appends("zeCommandListAppendGraphExt", "command_list executable -", EVENTS)
    def command_list_append_graph(
        self,
        command_list: CommandList,
        executable: ExecutableGraph,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Replay a graph, after its previous replay. `signal` follows all its branches.

        The primary branch runs in this list, and each fork on the engine that it was captured on.
        """
        self._check.not_null(executable)
        stream = self._check.immediate(command_list)
        self._appender.check_events(command_list, signal, wait)
        if self._captures.would_take(command_list, wait):
            problem = f"would replay {executable} inside a capture, on {command_list}"
            self._report.refuse(rules.GRAPH_NESTED, ZeResult.GRAPH_CAPTURE_UNSUPPORTED, problem)
        ordinal = executable.primary.command_list.ordinal
        if ordinal != command_list.ordinal:
            made_for = f"{executable}, captured on ordinal {ordinal}"
            self._report(rules.QUEUE_ORDINAL, f"ran {made_for}, on ordinal {command_list.ordinal}")
        for hook in self._hooks.replaying:
            hook(executable)
        self._appender.append(command_list, Op("wait", 0), None, wait)
        self._replay(executable, command_list, stream)
        self._appender.append(command_list, Op("barrier", 0, after_all=True), signal, ())

    def _replay(self, executable: ExecutableGraph, target: CommandList, stream: Stream) -> None:
        call = self._scheduler.caller()

        def mark(on: Stream, kind: str, waits: Sequence[Flag], after_all: bool) -> Flag:
            flag = Flag(f"the {kind} of {executable}")
            op = Op(kind, 0, after_all=after_all, home=target, signal=flag, waits=waits)
            op.call = call
            self._executor.submit(on, op)
            return flag

        start = mark(stream, "start", [executable.end] if executable.end else (), False)
        for fork in executable.streams.values():
            mark(fork, "fork", [start], False)
        counters: dict[Flag, Flag] = {}
        for step in executable.steps:
            op = self._bind_for_replay(step, call, counters)
            for hook in self._hooks.appended:
                hook(op)
            command = self._executor.submit(executable.streams.get(step.branch, stream), op)
            executable.in_flight.add(command)
            if op.home is not None and op.home.stream is None:
                op.home.in_flight.add(command)
        joins = [mark(fork, "join", (), True) for fork in executable.streams.values()]
        executable.end = mark(stream, "end", joins, True)

    @staticmethod
    def _bind_for_replay(step: Step, call: Call, counters: dict[Flag, Flag]) -> Op:
        """Return the step's op for one replay. `counters` maps captured flags to that replay's."""
        op = step.op.copy_for(call)
        op.waits = [counters.get(flag, flag) for flag in op.waits]
        op.waits += [event.flag for event in step.external_waits]
        event = op.signal_event
        if op.rearms_signal and op.signal is not None and event is not None:
            counters[op.signal] = flag = Flag(event)
            op.signal = flag
            if event.is_external:
                event.flag, event.seen_by_host = flag, False
            else:
                op.signal_event = None  # The program may be using it for something else by now.
        return op

    def _require_not_capturing(self, command_list: CommandList) -> None:
        if branch := command_list.branch:
            problem = f"was given {command_list}, which is capturing already"
            self._report.refuse(rules.GRAPH_BEGIN, ZeResult.INVALID_ARGUMENT, problem, branch.since)

    def _refuse_unjoined(self, fork: Branch, result: ZeResult, output: object = None) -> NoReturn:
        assert fork.parent is not None
        parent = fork.parent.command_list
        why: Evidence
        if not fork.graph.ended:
            why = "A fork counts as joined only once the capture has ended."
        elif fork.joined_through < 0:
            why = f"{parent}, which it was forked from, never waits for a signal of it."
        else:
            op = fork.graph.steps[fork.last_work].op
            late = f"{op.call.located} comes after the last signal {parent} awaits"
            why = Side("unjoined", op.call, sentence=f"The {op.kind} of {late}.")
        problem = f"found {fork.command_list} unjoined in {fork.graph}"
        about = fork.command_list, fork.graph
        self._report.refuse(
            rules.GRAPH_UNJOINED, result, problem, fork.since, why, about=about, output=output
        )
