"""Command queues, command lists and fences."""

from collections.abc import Sequence
from contextlib import suppress

from l0sim.checks import rules
from l0sim.device.commands import Command, Flag, Op, Stream
from l0sim.device.objects import CommandList, CommandQueue, Context, Fence
from l0sim.device.ordering import Unseen
from l0sim.device.topology import Device
from l0sim.device.waiting import FOREVER
from l0sim.spec.types import (
    CommandListFlag,
    CommandQueueFlag,
    CommandQueueMode,
    CommandQueuePriority,
    ZeError,
    ZeResult,
)
from l0sim.ze.base import DriverBase, entry


def _status(ready: bool) -> ZeResult:
    return ZeResult.SUCCESS if ready else ZeResult.NOT_READY


class ListCalls(DriverBase):
    @entry("zeCommandQueueCreate")
    def command_queue_create(
        self,
        context: Context,
        device: Device,
        ordinal: int = 0,
        index: int = 0,
        flags: int = 0,
        mode: CommandQueueMode = CommandQueueMode.DEFAULT,
        priority: CommandQueuePriority = CommandQueuePriority.NORMAL,
    ) -> CommandQueue:
        """Return a queue. Its flags and priority do not affect the model."""
        self._check_queue_desc(flags, mode, priority)
        stream = self._stream(device, ordinal, index)
        synchronous = mode == CommandQueueMode.SYNCHRONOUS
        return self._create(CommandQueue(ordinal, stream, synchronous, index), context)

    @entry("zeCommandQueueDestroy")
    def command_queue_destroy(self, queue: CommandQueue) -> None:
        self._destroy(queue)

    @entry("zeCommandQueueExecuteCommandLists")
    def command_queue_execute_command_lists(
        self, queue: CommandQueue, lists: Sequence[CommandList], fence: Fence | None = None
    ) -> None:
        self._check_executable(lists, queue)
        if fence is not None and fence.queue is not queue:
            problem = f"was given {fence} on {queue}, but it belongs to {fence.queue}"
            self._refuse(rules.FENCE_QUEUE, ZeResult.INVALID_SYNCHRONIZATION_OBJECT, problem)
        commands = self._execute(queue.stream, lists)
        for command in commands:
            queue.work.add(command)
        if fence is not None:
            # The driver keeps a submission number, so submitting again re-arms the fence.
            fence.flag = Flag(fence)
            fence.work = Unseen(commands)
            marker = Op("fence signal", self._costs.control_ns, after_all=True, signal=fence.flag)
            marker.call = self._scheduler.caller()
            self._executor.submit(queue.stream, marker)
        if queue.synchronous:
            self._waits.for_stream(queue.stream)

    @entry("zeCommandQueueSynchronize")
    def command_queue_synchronize(self, queue: CommandQueue, timeout_ns: int = FOREVER) -> ZeResult:
        return _status(self._waits.for_stream(queue.stream, timeout_ns))

    @entry("zeCommandQueueGetOrdinal")
    def command_queue_get_ordinal(self, queue: CommandQueue) -> int:
        return queue.ordinal

    @entry("zeCommandQueueGetIndex")
    def command_queue_get_index(self, queue: CommandQueue) -> int:
        return queue.queue_index

    @entry("zeCommandListCreate")
    def command_list_create(
        self, context: Context, device: Device, ordinal: int = 0, flags: int = 0
    ) -> CommandList:
        """Return a regular list. `flags` are `CommandListFlag` bits."""
        self._stream(device, ordinal, 0)
        self._check_flags(flags, CommandListFlag)
        in_order = bool(flags & CommandListFlag.IN_ORDER)
        if in_order and flags & CommandListFlag.RELAXED_ORDERING:
            problem = "was given both IN_ORDER and RELAXED_ORDERING"
            self._report(rules.LIST_FLAGS, problem, "The list is in order.")
        offloads = in_order and bool(flags & CommandListFlag.COPY_OFFLOAD_HINT)
        made = CommandList(device, ordinal, in_order, offloads_copies=offloads)
        return self._create(made, context)

    @entry("zeCommandListCreateImmediate")
    def command_list_create_immediate(
        self,
        context: Context,
        device: Device,
        ordinal: int = 0,
        index: int = 0,
        flags: int = 0,
        mode: CommandQueueMode = CommandQueueMode.DEFAULT,
        priority: CommandQueuePriority = CommandQueuePriority.NORMAL,
    ) -> CommandList:
        """Return an immediate list. `flags` are `CommandQueueFlag` bits."""
        self._check_queue_desc(flags, mode, priority)
        in_order = bool(flags & CommandQueueFlag.IN_ORDER)
        stream = self._stream(device, ordinal, index)
        synchronous = mode == CommandQueueMode.SYNCHRONOUS
        made = CommandList(device, ordinal, in_order, stream, synchronous, index, int(flags))
        made.offloads_copies = in_order and bool(flags & CommandQueueFlag.COPY_OFFLOAD_HINT)
        return self._create(made, context)

    @entry("zeCommandListIsImmediate")
    def command_list_is_immediate(self, command_list: CommandList) -> bool:
        return command_list.stream is not None

    @entry("zeCommandListGetDeviceHandle")
    def command_list_get_device_handle(self, command_list: CommandList) -> Device:
        return command_list.device

    @entry("zeCommandListGetOrdinal")
    def command_list_get_ordinal(self, command_list: CommandList) -> int:
        return command_list.ordinal

    @entry("zeCommandListImmediateGetIndex")
    def command_list_immediate_get_index(self, command_list: CommandList) -> int:
        self._own_stream(command_list)
        return command_list.queue_index

    @entry("zeCommandListImmediateGetFlags")
    def command_list_immediate_get_flags(self, command_list: CommandList) -> CommandQueueFlag:
        self._own_stream(command_list)
        return CommandQueueFlag(command_list.queue_flags)

    @entry("zeCommandListClose")
    def command_list_close(self, command_list: CommandList) -> None:
        self._sharing.changing(command_list)
        command_list.closed = command_list.stream is None

    @entry("zeCommandListReset")
    def command_list_reset(self, command_list: CommandList) -> None:
        self._sharing.changing(command_list)
        for hook in self._hooks.resetting:
            hook(command_list)
        for op in command_list.ops:
            if op.latest is not None and op.latest.ended:
                op.retire()
        command_list.ops = []
        command_list.in_flight = Unseen()
        command_list.closed = False

    @entry("zeCommandListDestroy")
    def command_list_destroy(self, command_list: CommandList) -> None:
        """Destroy a list. An immediate one first waits for its work."""
        if command_list.stream is not None:
            with suppress(ZeError):  # A lost device has no work left to wait for.
                self._waits.for_stream(command_list.stream)
        self._destroy(command_list)
        if command_list.branch is not None:
            self._stop_capture(command_list.branch.graph)

    @entry("zeCommandListHostSynchronize")
    def command_list_host_synchronize(
        self, command_list: CommandList, timeout_ns: int = FOREVER
    ) -> ZeResult:
        if branch := command_list.branch:
            problem = f"waited for {command_list}, which is capturing"
            result = ZeResult.GRAPH_CAPTURE_UNSUPPORTED
            self._refuse(rules.GRAPH_HOST_SYNC, result, problem, branch.since)
        return _status(self._waits.for_stream(self._own_stream(command_list), timeout_ns))

    @entry("zeFenceCreate")
    def fence_create(self, queue: CommandQueue, signalled: bool = False) -> Fence:
        fence = Fence(queue)
        if signalled:
            fence.flag = Flag(fence, is_set=True)
        queue.fences[fence] = None
        return self._create(fence, queue.context)

    @entry("zeFenceDestroy")
    def fence_destroy(self, fence: Fence) -> None:
        self._destroy(fence)
        del fence.queue.fences[fence]

    @entry("zeFenceReset")
    def fence_reset(self, fence: Fence) -> None:
        for hook in self._hooks.resetting:
            hook(fence)
        fence.flag = None
        fence.work = Unseen()

    @entry("zeFenceQueryStatus")
    def fence_query_status(self, fence: Fence) -> ZeResult:
        # An unsubmitted fence is polled too, so that a loop around this call is caught.
        return _status(self._waits.poll(fence.flag or Flag(fence)))

    @entry("zeFenceHostSynchronize")
    def fence_host_synchronize(self, fence: Fence, timeout_ns: int = FOREVER) -> ZeResult:
        """Wait for a fence. One that is not submitted gives NOT_READY at once, as in the driver."""
        if fence.flag is None:
            if timeout_ns:
                problem = f"waited for {fence}, which is not submitted"
                self._report(rules.FENCE_UNSUBMITTED, problem, "It returned NOT_READY at once.")
            return _status(self._waits.poll(Flag(fence)))
        return _status(self._waits.for_flag(fence.flag, timeout_ns))

    def _check_queue_desc(self, flags: int, mode: int, priority: int) -> None:
        self._check_flags(flags, CommandQueueFlag)
        self._check_member(mode, CommandQueueMode)
        self._check_member(priority, CommandQueuePriority)

    def _stream(self, device: Device, ordinal: int, index: int) -> Stream:
        self._require(device)
        groups = device.groups
        if not (0 <= ordinal < len(groups) and 0 <= index < groups[ordinal].num_queues):
            sizes = ", ".join(str(group.num_queues) for group in groups)
            self._refuse(
                rules.QUEUE_RANGE,
                ZeResult.INVALID_ARGUMENT,
                f"asked for ordinal {ordinal}, index {index} of {device}",
                f"Its groups have {sizes} queues.",
            )
        return Stream(device.engines[ordinal][index])

    def _own_stream(self, command_list: CommandList) -> Stream:
        if command_list.stream is None:
            problem = f"was given {command_list}, which is a regular list"
            self._refuse(rules.LIST_SYNC_REGULAR, ZeResult.INVALID_ARGUMENT, problem)
        return command_list.stream

    def _check_executable(
        self, lists: Sequence[CommandList], runner: CommandQueue | CommandList
    ) -> None:
        ordinal = runner.ordinal
        self._require(*lists)
        self._require_alive(lists)
        for command_list in lists:
            if command_list.stream is not None:
                problem = f"was given {command_list}, which is an immediate list"
                self._refuse(rules.LIST_EXEC_IMMEDIATE, ZeResult.INVALID_ARGUMENT, problem)
            if not command_list.closed:
                problem = f"was given {command_list}, which is still open"
                self._refuse(rules.LIST_EXEC_OPEN, ZeResult.INVALID_ARGUMENT, problem)
            self._sharing.same_context(runner, command_list)
            if command_list.ordinal != ordinal:
                made_for = f"{command_list}, made for ordinal {command_list.ordinal}"
                self._report(rules.QUEUE_ORDINAL, f"ran {made_for}, on ordinal {ordinal}")

    def _execute(self, stream: Stream, lists: Sequence[CommandList]) -> list[Command]:
        commands = []
        for command_list in lists:
            for hook in self._hooks.executing:
                hook(command_list)
            # The host zeroes the list's counter before any of it runs.
            for op in command_list.ops:
                if op.rearms_signal and op.signal is not None:
                    op.signal.is_set = False
            submitted = [self._executor.submit(stream, op) for op in command_list.ops]
            command_list.in_flight = Unseen(submitted)
            commands += submitted
        return commands
