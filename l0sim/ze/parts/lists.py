"""Command lists, regular and immediate."""

from collections.abc import Sequence
from contextlib import suppress

from attrs import define

from l0sim.checks import rules
from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.reporting import Reporter
from l0sim.checks.sharing import SharingCheck
from l0sim.device.commands import Op
from l0sim.device.hooks import Hooks
from l0sim.device.objects import (
    CommandList,
    Context,
    Event,
    Mutable,
)
from l0sim.device.registry import Registry
from l0sim.device.topology import Device
from l0sim.device.waiting import FOREVER, Waits
from l0sim.spec.structures import Layout
from l0sim.spec.types import (
    CommandListFlag,
    CommandQueueFlag,
    CommandQueueMode,
    CommandQueuePriority,
    ZeError,
    ZeResult,
    status,
)
from l0sim.ze.appender import Appender
from l0sim.ze.capture import Captures
from l0sim.ze.declaration import (
    EVENTS,
    Descriptor,
    Needs,
    acts,
    appends,
    creates,
    destroys,
    queries,
)
from l0sim.ze.submitter import QUEUE_DESC, Submitter

_LIST_DESC = Descriptor(Layout(0xF, "ordinal:I flags:I"), Layout(0x20016, "mutable:I"))


@define(eq=False)
class Lists:
    _waits: Waits
    _registry: Registry
    _hooks: Hooks
    _submitter: Submitter
    _appender: Appender
    _captures: Captures
    _sharing: SharingCheck
    _check: ArgumentCheck
    _report: Reporter

    @creates("zeCommandListCreate", "context device", _LIST_DESC, ">", needs=Needs.EVERYTHING)
    def command_list_create(
        self,
        context: Context,
        device: Device,
        ordinal: int = 0,
        flags: int = 0,
        mutable: int | None = None,
    ) -> CommandList:
        """Return a regular list. `flags` are `CommandListFlag` bits.

        Any number for `mutable` makes it a mutable one, as that extension has no flag yet.
        """
        self._submitter.new_stream(device, ordinal, 0)
        self._check.flags(flags, CommandListFlag)
        in_order = bool(flags & CommandListFlag.IN_ORDER)
        if in_order and flags & CommandListFlag.RELAXED_ORDERING:
            problem = "was given both IN_ORDER and RELAXED_ORDERING"
            self._report(rules.LIST_FLAGS, problem, "The list is in order.")
        offloads = in_order and bool(flags & CommandListFlag.COPY_OFFLOAD_HINT)
        made = CommandList(device, ordinal, in_order, offloads_copies=offloads)
        made.mutable = None if mutable is None else Mutable()
        return self._registry.add(made, context)

    @creates(
        "zeCommandListCreateImmediate", "context device", QUEUE_DESC, ">", needs=Needs.EVERYTHING
    )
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
        self._submitter.check_queue_desc(flags, mode, priority)
        in_order = bool(flags & CommandQueueFlag.IN_ORDER)
        stream = self._submitter.new_stream(device, ordinal, index)
        synchronous = mode == CommandQueueMode.SYNCHRONOUS
        made = CommandList(device, ordinal, in_order, stream, synchronous, index, int(flags))
        made.offloads_copies = in_order and bool(flags & CommandQueueFlag.COPY_OFFLOAD_HINT)
        return self._registry.add(made, context)

    @queries("zeCommandListIsImmediate")
    def command_list_is_immediate(self, command_list: CommandList) -> bool:
        """Return whether its appends run with no execute."""
        return command_list.stream is not None

    @queries("zeCommandListGetDeviceHandle")
    def command_list_get_device_handle(self, command_list: CommandList) -> Device:
        """Return the device that it was made for."""
        return command_list.device

    @queries("zeCommandListGetContextHandle", c_only=True)
    def command_list_get_context_handle(self, command_list: CommandList) -> Context:
        """Return the context that it was made in."""
        return command_list.context

    @queries("zeCommandListGetOrdinal", "command_list >I")
    def command_list_get_ordinal(self, command_list: CommandList) -> int:
        """Return the ordinal of its group of engines."""
        return command_list.ordinal

    @queries("zeCommandListImmediateGetIndex", "command_list >I")
    def command_list_immediate_get_index(self, command_list: CommandList) -> int:
        """Return the index of an immediate list's engine in its group."""
        self._check.immediate(command_list)
        return command_list.queue_index

    @queries("zeCommandListImmediateGetFlags", "command_list >I")
    def command_list_immediate_get_flags(self, command_list: CommandList) -> CommandQueueFlag:
        """Return the flags that an immediate list was made with."""
        self._check.immediate(command_list)
        return CommandQueueFlag(command_list.queue_flags)

    @acts("zeCommandListClose")
    def command_list_close(self, command_list: CommandList) -> None:
        """Make a regular list ready to execute. An immediate one stays open."""
        self._sharing.changing(command_list)
        command_list.closed = command_list.stream is None
        if command_list.mutable:
            command_list.mutable.updated_by = None

    @acts("zeCommandListReset")
    def command_list_reset(self, command_list: CommandList) -> None:
        """Empty a list, and open it for appends."""
        self._sharing.changing(command_list)
        for hook in self._hooks.resetting:
            hook(command_list)
        for op in command_list.ops:
            if op.latest is not None and op.latest.ended:
                op.retire()
        command_list.ops = []
        command_list.mutable = command_list.mutable and Mutable()
        command_list.in_flight.clear()
        command_list.closed = False

    @destroys("zeCommandListDestroy")
    def command_list_destroy(self, command_list: CommandList) -> None:
        """Destroy a list. An immediate one first waits for its work."""
        if command_list.stream is not None:
            with suppress(ZeError):  # A lost device has no work left to wait for.
                self._waits.for_streams(command_list.stream)
        self._registry.remove(command_list)
        if command_list.branch is not None:
            self._captures.stop(command_list.branch.graph)

    @acts("zeCommandListHostSynchronize", "command_list timeout_ns:Q")
    def command_list_host_synchronize(
        self, command_list: CommandList, timeout_ns: int = FOREVER
    ) -> ZeResult:
        """Wait for an immediate list's work. Return NOT_READY if the timeout comes first."""
        if branch := command_list.branch:
            problem = f"waited for {command_list}, which is capturing"
            result = ZeResult.GRAPH_CAPTURE_UNSUPPORTED
            self._report.refuse(rules.GRAPH_HOST_SYNC, result, problem, branch.since)
        stream = self._check.immediate(command_list)
        return status(self._waits.for_streams(stream, timeout_ns=timeout_ns))

    @appends("zeCommandListImmediateAppendCommandListsExp")
    @appends(
        "zeCommandListImmediateAppendCommandListsWithParameters",
        "command_list lists -",
        EVENTS,
        c_only=True,
    )
    def command_list_immediate_append_command_lists_exp(
        self,
        command_list: CommandList,
        lists: Sequence[CommandList],
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Run closed regular lists in an immediate one, between `wait` and `signal`."""
        stream = self._check.immediate(command_list)
        self._submitter.check(lists, command_list)
        self._appender.check_events(command_list, signal, wait)
        self._appender.append(command_list, Op("wait", 0), None, wait)
        if command_list.branch and command_list.can_capture:
            self._captures.take_lists(command_list.branch, lists)
        else:
            self._submitter.execute(stream, lists)
        self._appender.append(command_list, Op("barrier", 0, after_all=True), signal, ())
