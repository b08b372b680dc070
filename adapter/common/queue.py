"""What a queue is in every Python adapter: the path from a UR command to its `Work`."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import cast

from adapter.api import handles
from adapter.api.commands import Allocate, Command, Free, Map, RunCommandBuffer, Unmap
from adapter.api.types import QueueFlag, UrError, UrResult
from adapter.common.buffer import Buffer, resident
from adapter.common.command_buffer import CommandBuffer
from adapter.common.context import Context
from adapter.common.counted import Counted
from adapter.common.device import Device
from adapter.common.failures import on_failure
from adapter.common.ordered_memory import OrderedMemory
from adapter.common.planning import plan
from adapter.common.work import Work
from l0sim import CommandQueuePriority

_MANAGED = frozenset({Allocate, Free, RunCommandBuffer, Map, Unmap})
"""The commands that are more than their planned work."""


class Queue(Counted, handles.Queue):
    """It holds its context, which a subclass does last in its constructor."""

    context: Context
    device: Device

    def __init__(self, context: Context, device: Device, flags: QueueFlag) -> None:
        self.context = context
        self.driver = context.driver
        self.device = device
        self.flags = flags
        self.in_order = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE not in flags
        self.profiling = QueueFlag.PROFILING_ENABLE in flags
        self.priority = _priority_of(flags)
        self.lock = context.backend.lock(f"the lock of queue[{context.backend.next_queue_id()}]")
        self.ordered_memory = OrderedMemory(self)

    @abstractmethod
    def submit_work(
        self,
        work: Work,
        command: Command | None,
        wait: Sequence[handles.Event],
        want_event: bool,
        blocking: bool = False,
    ) -> handles.Event | None:
        """Append `work`. The `command` that it came from may decide the engine."""

    @abstractmethod
    def drain(self) -> None:
        """Submit all that is enqueued, and wait for it."""

    def plan(self, command: Command) -> Work:
        return plan(command, self.context, self.device)

    def enqueue(
        self, command: Command, wait: Sequence[handles.Event], want_event: bool, blocking: bool
    ) -> handles.Event | None:
        buffers = command.buffers
        if not buffers:
            return self._enqueue(command, wait, want_event, blocking)
        if any(buffer.context is not self.context for buffer in buffers):
            raise UrError(UrResult.INVALID_MEM_OBJECT, f"a buffer is not of {self.context}")
        # A command buffer has recorded the addresses on its own device.
        with resident(buffers, self.device, self, isinstance(command, RunCommandBuffer)):
            return self._enqueue(command, wait, want_event, blocking)

    def finish(self) -> None:
        freed = self.ordered_memory.mark()
        self.drain()
        self.ordered_memory.give_back(freed)

    def _enqueue(
        self, command: Command, wait: Sequence[handles.Event], want_event: bool, blocking: bool
    ) -> handles.Event | None:
        if type(command) not in _MANAGED:
            return self.submit_work(self.plan(command), command, wait, want_event, blocking)
        match command:
            case Allocate():
                return self.ordered_memory.allocate(command, wait, want_event)
            case Free():
                return self.ordered_memory.free(command, wait, want_event)
            case RunCommandBuffer():
                return cast(CommandBuffer, command.command_buffer).run(self, wait, want_event)
            case Map():
                work, buffer = self.plan(command), cast(Buffer, command.place.buffer)
                with on_failure(buffer.unmap, command.result, True):
                    return self.submit_work(work, command, wait, want_event, blocking)
        assert isinstance(command, Unmap)
        event = self.submit_work(self.plan(command), command, wait, want_event, blocking)
        cast(Buffer, command.buffer).unmap(command.mapped)
        return event


def _priority_of(flags: QueueFlag) -> CommandQueuePriority:
    if QueueFlag.PRIORITY_LOW in flags:
        return CommandQueuePriority.LOW
    if QueueFlag.PRIORITY_HIGH in flags:
        return CommandQueuePriority.HIGH
    return CommandQueuePriority.NORMAL
