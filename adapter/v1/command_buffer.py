"""v1's command buffer.

It runs on a driver queue of its own, since a regular list cannot hold another. The UR queue starts
it with one event and waits for its end with a second.
"""

from collections.abc import Sequence
from contextlib import ExitStack

from adapter.api import handles
from adapter.api.types import CommandType
from adapter.common import command_buffer
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.failures import on_failure
from adapter.common.work import Submit, Work
from adapter.pooling.keys import EventKind, PooledEvent
from adapter.steps import step
from l0sim import CommandListFlag, ZeCommandList, ZeEvent


@step
def await_end(context: Context, target: ZeCommandList, start: ZeEvent, end: ZeEvent) -> None:
    """Only the end shows that the execution has seen the event that starts it."""
    context.driver.command_list_append_barrier(target, None, [end])
    context.driver.command_list_append_event_reset(target, start)


class CommandBuffer(command_buffer.CommandBuffer):
    def __init__(
        self, context: Context, device: Device, traits: handles.CommandBufferTraits
    ) -> None:
        updatable, in_order, _ = traits
        super().__init__(context, device, in_order, updatable, EventKind.REGULAR)
        ze, ordinal = context.driver, device.compute_engines[0].ordinal
        flags = in_order * CommandListFlag.IN_ORDER
        with ExitStack() as made:
            self.ze = ze.command_list_create(
                context.ze, device.ze, ordinal, flags, 0 if updatable else None
            )
            made.callback(ze.command_list_destroy, self.ze)
            self._ze_queue = ze.command_queue_create(context.ze, device.ze, ordinal)
            made.callback(ze.command_queue_destroy, self._ze_queue)
            self._start, self._end = (self._own_event(made) for _ in range(2))
            ze.command_list_append_barrier(self.ze, None, [self._start.ze])
            self._made = made.pop_all()
        context.hold()

    def end_recording(self) -> None:
        super().end_recording()
        self.context.driver.command_list_append_barrier(self.ze, self._end.ze)

    def execution(self) -> Work:
        ze, start, end = self.context.driver, self._start.ze, self._end.ze

        def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
            # In this order, no failure leaves a list waiting for a signal that never comes.
            ze.command_list_append_barrier(target, start, wait)
            self.execute(self.ze)
            self.context.backend.steps[await_end](self.context, target, start, end)
            self.rearm(target)
            ze.command_list_append_barrier(target, signal)

        return Work(CommandType.ENQUEUE_COMMAND_BUFFER_EXP, append, batchable=False)

    def execute(self, command_list: ZeCommandList) -> None:
        self.context.driver.command_queue_execute_command_lists(self._ze_queue, [command_list])

    def rearm(self, target: ZeCommandList) -> None:
        """The list that waited for the end resets it, so the next wait sees no old signal."""
        self.context.driver.command_list_append_event_reset(target, self._end.ze)

    def enqueue_on(
        self, queue: handles.Queue, submit: Submit, wait: Sequence[handles.Event]
    ) -> handles.Event | None:
        with on_failure(self._rewind, queue):
            return super().enqueue_on(queue, submit, wait)

    def give_up_list(self) -> None:
        self._made.close()

    def _own_event(self, made: ExitStack) -> PooledEvent:
        event = self.context.events.acquire(self.key, self)
        made.callback(self.context.events.release, event, self, True)
        return event

    def _rewind(self, queue: handles.Queue) -> None:
        """Let what was appended of an execution end, and reset the events in its place."""
        queue.finish()
        self.context.driver.command_queue_synchronize(self._ze_queue)
        for event in (self._start, self._end):
            self.context.driver.event_host_reset(event.ze)


@step
def new_command_buffer(
    context: Context, device: Device, traits: handles.CommandBufferTraits
) -> CommandBuffer:
    """Make a command buffer."""
    return CommandBuffer(context, device, traits)
