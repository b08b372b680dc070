"""A backend in the style of liboffload: in-order queues, copies, and events recorded on a queue.

Upstream's refuses to get or create native handles. This one does both, on v2's objects.
"""

from collections.abc import Sequence

from adapter.api import handles
from adapter.api.commands import Command, Copy, Fill
from adapter.api.handles import unsupported
from adapter.api.types import QueueFlag
from adapter.common import context as common
from adapter.common.device import Device
from adapter.common.planning import PLANNERS, Planners
from adapter.common.work import Work, wait_then_signal
from adapter.pooling.upstream import NoCache
from adapter.v2 import backend, context

DEFAULTS = (
    context.event_cache.replaced_by(NoCache),
    context.queue_kinds.replaced_by(lambda: QueueFlag(0)),
    context.has_graphs.replaced_by(lambda extensions: False),
)
"""The steps in which it differs from v2."""


def _on_a_stream(command: Command, owner: common.Context, device: Device) -> Work:
    """A command takes no events of its own: the queue waits before it and records after it."""
    work = PLANNERS[type(command)](command, owner, device)
    append = wait_then_signal(owner.driver, lambda to: work.append(to, *work.operands, None, ()))
    return Work(work.type, append)


class Context(context.Context):
    planners = Planners({Copy: _on_a_stream, Fill: _on_a_stream})

    def create_event(self, device: handles.Device, profiling: bool) -> handles.Event:
        unsupported("reusable events")

    def create_command_buffer(
        self, device: handles.Device, traits: handles.CommandBufferTraits
    ) -> handles.CommandBuffer:
        unsupported("command buffers")


class Backend(backend.Backend):
    name = "offload"

    def create_context(self, devices: Sequence[handles.Device]) -> Context:
        return Context(self, devices)
