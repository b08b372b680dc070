"""v1's command buffer.

It runs on a driver queue of its own, since a regular list cannot hold another. The UR queue starts
it with one event and waits for its end with a second.
"""

from collections.abc import Sequence

from adapter.api.types import CommandType
from adapter.common import command_buffer
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.work import Work
from adapter.pooling.strategy import EventKind
from l0sim import CommandListFlag, ZeCommandList, ZeEvent


class CommandBuffer(command_buffer.CommandBuffer):
    def __init__(self, context: Context, device: Device, in_order: bool) -> None:
        super().__init__(context, device, in_order, EventKind.REGULAR)
        ze, ordinal = context.driver, device.compute_engines[0].ordinal
        flags = in_order * CommandListFlag.IN_ORDER
        self.ze = ze.command_list_create(context.ze, device.ze, ordinal, flags)
        self._ze_queue = ze.command_queue_create(context.ze, device.ze, ordinal)
        self._start = context.events.acquire(self.key, self)
        self._end = context.events.acquire(self.key, self)
        ze.command_list_append_barrier(self.ze, None, [self._start.ze])
        context.hold()

    def end_recording(self) -> None:
        super().end_recording()
        self.context.driver.command_list_append_barrier(self.ze, self._end.ze)

    def execution(self) -> Work:
        ze, start, end = self.context.driver, self._start.ze, self._end.ze

        def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
            ze.command_queue_execute_command_lists(self._ze_queue, [self.ze])
            ze.command_list_append_barrier(target, start, wait)
            ze.command_list_append_barrier(target, None, [end])
            ze.command_list_append_event_reset(target, start)
            ze.command_list_append_event_reset(target, end)
            ze.command_list_append_barrier(target, signal)

        return Work(CommandType.ENQUEUE_COMMAND_BUFFER_EXP, append, batchable=False)

    def give_up_list(self) -> None:
        self.context.driver.command_list_destroy(self.ze)
        self.context.driver.command_queue_destroy(self._ze_queue)
        for event in (self._start, self._end):
            self.context.events.release(event, self, True)
