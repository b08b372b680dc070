"""A backend in the style of liboffload: in-order queues, copies, and events recorded on a queue.

Upstream's refuses to get or create native handles. This one does both, on v2's objects.
"""

from collections.abc import Sequence

from adapter.api import handles
from adapter.api.commands import Command, Copy, Fill
from adapter.api.handles import unsupported
from adapter.api.types import QueueFlag
from adapter.common.work import Work, wait_then_signal
from adapter.v2 import backend, context
from adapter.v2.in_order import ImportedQueue, InOrderQueue
from adapter.v2.queue import Queue


class _Stream(Queue):
    """A command takes no events of its own: the queue waits before it and records after it."""

    def plan(self, command: Command) -> Work:
        if not isinstance(command, Copy | Fill):
            unsupported(f"command {type(command).__name__}")
        work = super().plan(command)
        return Work(work.type, wait_then_signal(self.driver, lambda to: work.append(to, None, ())))


class _OwnStream(_Stream, InOrderQueue):
    pass


class _ImportedStream(_Stream, ImportedQueue):
    pass


class Context(context.Context):
    imported_queue = _ImportedStream

    def queue_kind(self, flags: QueueFlag) -> type[Queue]:
        return _OwnStream

    def create_command_buffer(
        self, device: handles.Device, in_order: bool
    ) -> handles.CommandBuffer:
        unsupported("command buffers")


class Backend(backend.Backend):
    name = "offload"
    has_graphs = False

    def create_context(self, devices: Sequence[handles.Device]) -> Context:
        return Context(self, devices)
