"""What queues and immediate lists have in common: a stream, and running regular lists in it."""

from collections.abc import Sequence

from attrs import define

from l0sim.checks import rules
from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.reporting import Reporter
from l0sim.checks.sharing import SharingCheck
from l0sim.core.findings import Side
from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Command, Stream
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.objects import (
    CommandList,
    CommandQueue,
)
from l0sim.device.topology import Device
from l0sim.spec.structures import Layout
from l0sim.spec.types import CommandQueueFlag, CommandQueueMode, CommandQueuePriority, ZeResult

QUEUE_DESC = Layout(0xE, "ordinal:I index:I flags:I mode:I priority:I")


@define(eq=False)
class Submitter:
    _scheduler: Scheduler
    _executor: Executor
    _hooks: Hooks
    _sharing: SharingCheck
    _check: ArgumentCheck
    _report: Reporter

    def check_queue_desc(self, flags: int, mode: int, priority: int) -> None:
        self._check.flags(flags, CommandQueueFlag)
        self._check.member(mode, CommandQueueMode)
        self._check.member(priority, CommandQueuePriority)

    def new_stream(self, device: Device, ordinal: int, index: int) -> Stream:
        self._check.not_null(device)
        groups = device.groups
        if not (0 <= ordinal < len(groups) and 0 <= index < groups[ordinal].num_queues):
            sizes = ", ".join(str(group.num_queues) for group in groups)
            self._report.refuse(
                rules.QUEUE_RANGE,
                ZeResult.INVALID_ARGUMENT,
                f"asked for ordinal {ordinal}, index {index} of {device}",
                f"Its groups have {sizes} queues.",
            )
        return Stream(device, device.engines[ordinal][index], self._scheduler.current.tenant)

    def check(self, lists: Sequence[CommandList], runner: CommandQueue | CommandList) -> None:
        ordinal = runner.ordinal
        self._check.not_null(*lists)
        self._check.alive(lists)
        for command_list in lists:
            if command_list.stream is not None:
                problem = f"was given {command_list}, which is an immediate list"
                self._report.refuse(
                    rules.LIST_EXEC_IMMEDIATE,
                    ZeResult.INVALID_ARGUMENT,
                    problem,
                    about=[command_list],
                )
            if not command_list.closed:
                problem = f"was given {command_list}, which is still open"
                self._report.refuse(
                    rules.LIST_EXEC_OPEN, ZeResult.INVALID_ARGUMENT, problem, about=[command_list]
                )
            if update := command_list.mutable and command_list.mutable.updated_by:
                problem = f"was given {command_list}, which was not closed after its update"
                side = Side("updated", update)
                self._report(rules.MUTABLE_UNCLOSED, problem, side, about=[command_list])
            self._sharing.same_context(runner, command_list)
            if command_list.ordinal != ordinal:
                made_for = f"{command_list}, made for ordinal {command_list.ordinal}"
                problem = f"ran {made_for}, on ordinal {ordinal}"
                self._report(rules.QUEUE_ORDINAL, problem, about=[command_list])

    def execute(self, stream: Stream, lists: Sequence[CommandList]) -> list[Command]:
        commands = []
        for command_list in lists:
            for hook in self._hooks.executing:
                hook(command_list)
            # The host zeroes the list's counter before any of it runs.
            for op in command_list.ops:
                if op.rearms_signal and op.signal is not None:
                    op.signal.is_set = False
            submitted = [self._executor.submit(stream, op) for op in command_list.ops]
            command_list.in_flight.clear()
            command_list.in_flight.add(*submitted)
            commands += submitted
        return commands
