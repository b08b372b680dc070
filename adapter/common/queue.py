"""What a queue is in every Python adapter: the path from a UR command to its `Work`."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import cast

from adapter.api import handles
from adapter.api.commands import Allocate, Command, Free, Map, RunCommandBuffer, Unmap
from adapter.api.types import QueueFlag, UrError, UrResult
from adapter.common.buffer import Request, resident_for, storage_of
from adapter.common.command_buffer import CommandBuffer
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.planning import Planners
from adapter.common.work import Work
from adapter.steps import step
from l0sim import CommandQueuePriority

_UNPLANNED = frozenset({Allocate, Free, RunCommandBuffer})
"""The commands whose work another part makes: the ordered memory, or the command buffer."""


class Queue(handles.Queue):
    """It holds its context, which a subclass does last in its constructor."""

    context: Context
    device: Device

    def __init__(
        self, context: Context, device: Device, flags: QueueFlag, in_order: bool, planners: Planners
    ) -> None:
        self.context = context
        self.device = device
        self.flags = flags
        self.lock = context.backend.lock(f"the lock of queue[{context.backend.next_queue_id()}]")
        self.ordered_memory = context.ordered_memory(context, device, in_order, self.submit_work)
        self._planners = planners
        context.note_queue(self)

    @abstractmethod
    def submit_work(
        self,
        work: Work,
        wait: Sequence[handles.Event],
        want_event: bool,
        blocking: bool = False,
        command: Command | None = None,
    ) -> handles.Event | None:
        """Append `work`. The `command` that it came from may decide the engine."""

    @abstractmethod
    def drain(self) -> None:
        """Submit all that is enqueued, and wait for it."""

    def enqueue(
        self, command: Command, wait: Sequence[handles.Event], want_event: bool, blocking: bool
    ) -> handles.Event | None:
        buffers, kind = command.buffers, type(command)
        if not buffers and kind not in _UNPLANNED:
            work = self._planners[kind](command, self.context, self.device)
            return self.submit_work(work, wait, want_event, blocking, command)
        if any(buffer.context is not self.context for buffer in buffers):
            raise UrError(UrResult.INVALID_MEM_OBJECT, f"a buffer is not of {self.context}")
        request = Request(self, wait, want_event, blocking)
        match command:
            case Allocate():
                return self.ordered_memory.allocate(command, wait, want_event)
            case Free():
                return self.ordered_memory.free(command, wait, want_event)
            case Map():
                return storage_of(command.place.buffer).map(command, request)
            case Unmap():
                return storage_of(command.buffer).unmap(command, request)
            case RunCommandBuffer():
                recorded = cast(CommandBuffer, command.command_buffer)
                with self.context.backend.steps[bring_recorded_buffers](command, request):
                    return recorded.run(self, self.submit_work, wait, want_event)
        with resident_for(command, self.device, request):
            work = self._planners[kind](command, self.context, self.device)
            return self.submit_work(work, wait, want_event, blocking, command)

    def finish(self) -> None:
        freed = self.ordered_memory.mark()
        self.drain()
        self.ordered_memory.give_back(freed)


@step
def bring_recorded_buffers(run: RunCommandBuffer, request: Request) -> AbstractContextManager[None]:
    """Another device may have written a buffer since its address was recorded."""
    return resident_for(run, request.device, request)


def priority_of(flags: QueueFlag) -> CommandQueuePriority:
    if QueueFlag.PRIORITY_LOW in flags:
        return CommandQueuePriority.LOW
    if QueueFlag.PRIORITY_HIGH in flags:
        return CommandQueuePriority.HIGH
    return CommandQueuePriority.NORMAL
