"""Queues, lists, fences, and the commands that only synchronize."""

from functools import partial
from typing import Any

from l0sim.device.objects import CommandList, CommandQueue, Context, Event, Fence
from l0sim.device.topology import Device
from l0sim.native.calls.base import CallsBase, answers, passes, serves, uncounted
from l0sim.spec import layouts
from l0sim.ze.driver import Driver

EVENTS = "event? [event]"
"""How most appends end: the event to signal, then those to wait for."""

passes("zeCommandQueueDestroy", "queue", Driver.command_queue_destroy)
passes("zeCommandQueueSynchronize", "queue u64", Driver.command_queue_synchronize)
passes("zeCommandQueueGetOrdinal", "queue >u32", Driver.command_queue_get_ordinal)
passes("zeCommandQueueGetIndex", "queue >u32", Driver.command_queue_get_index)
passes(
    "zeCommandQueueExecuteCommandLists",
    "queue [list] fence?",
    Driver.command_queue_execute_command_lists,
)
passes("zeCommandListClose", "list", Driver.command_list_close)
passes("zeCommandListReset", "list", Driver.command_list_reset)
passes("zeCommandListDestroy", "list", Driver.command_list_destroy)
passes("zeCommandListHostSynchronize", "list u64", Driver.command_list_host_synchronize)
passes("zeCommandListIsImmediate", "list >bool", Driver.command_list_is_immediate)
passes("zeCommandListGetDeviceHandle", "list >handle", Driver.command_list_get_device_handle)
passes("zeCommandListGetOrdinal", "list >u32", Driver.command_list_get_ordinal)
passes("zeCommandListImmediateGetIndex", "list >u32", Driver.command_list_immediate_get_index)
passes("zeCommandListImmediateGetFlags", "list >u32", Driver.command_list_immediate_get_flags)
passes("zeCommandListAppendBarrier", f"list {EVENTS}", Driver.command_list_append_barrier)
passes("zeCommandListAppendWaitOnEvents", "list [event]", Driver.command_list_append_wait_on_events)
passes("zeCommandListAppendSignalEvent", "list event", Driver.command_list_append_signal_event)
passes("zeCommandListAppendEventReset", "list event", Driver.command_list_append_event_reset)
passes(
    "zeCommandListImmediateAppendCommandListsExp",
    f"list [list] {EVENTS}",
    Driver.command_list_immediate_append_command_lists_exp,
)
passes("zeFenceDestroy", "fence", Driver.fence_destroy)
passes("zeFenceReset", "fence", Driver.fence_reset)
passes("zeFenceQueryStatus", "fence", Driver.fence_query_status)
passes("zeFenceHostSynchronize", "fence u64", Driver.fence_host_synchronize)


class ListCalls(CallsBase):
    @serves("zeCommandQueueCreate", "context device ptr >handle")
    def queue_create(self, context: Context, device: Device, desc: int) -> CommandQueue:
        fields = self._process.unpack(desc, layouts.QUEUE_DESC)
        return self._ze.command_queue_create(context, device, *fields)

    @serves("zeCommandListCreateImmediate", "context device ptr >handle")
    def list_create_immediate(self, context: Context, device: Device, desc: int) -> CommandList:
        fields = self._process.unpack(desc, layouts.QUEUE_DESC)
        return self._ze.command_list_create_immediate(context, device, *fields)

    @serves("zeCommandListCreate", "context device ptr >handle")
    def list_create(self, context: Context, device: Device, desc: int) -> CommandList:
        fields = self._process.unpack(desc, layouts.LIST_DESC)
        return self._ze.command_list_create(context, device, *fields)

    @answers("zeCommandListGetContextHandle", "list >handle")
    @answers("zeEventPoolGetContextHandle", "pool >handle")
    def get_context(self, handle: CommandList) -> Context:
        return handle.context

    @serves("zeFenceCreate", "queue ptr >handle")
    def fence_create(self, queue: CommandQueue, desc: int) -> Fence:
        signalled = bool(self._process.unpack(desc, layouts.FENCE_DESC).flags & 1)
        return self._ze.fence_create(queue, signalled)

    @answers("zeCommandListAppendMemoryRangesBarrier", f"list - - - {EVENTS}")
    def append_ranges_barrier(self, *arguments: object) -> None:
        uncounted(Driver.command_list_append_barrier)(self._ze, *arguments)

    @answers("zeCommandListImmediateAppendCommandListsWithParameters", f"list [list] - {EVENTS}")
    def append_lists_with_parameters(self, *arguments: object) -> None:
        uncounted(Driver.command_list_immediate_append_command_lists_exp)(self._ze, *arguments)

    @serves("zeCommandListAppendWriteGlobalTimestamp", f"list ptr {EVENTS}")
    def append_timestamp(self, target: CommandList, address: int, *events: Any) -> None:
        destination = self._pointer(address, 8)
        self._ze.command_list_append_write_global_timestamp(target, destination, *events)

    @serves("zeCommandListAppendHostFunction", f"list ptr u64 - {EVENTS}")
    def append_host_function(
        self, target: CommandList, function: int, data: int, signal: Event, wait: list[Event]
    ) -> None:
        body = partial(self._process.call_back, function, data)
        self._ze.command_list_append_host_function(target, body, signal, wait)
