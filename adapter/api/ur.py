"""The whole UR API, as one object."""

from adapter.api.command_buffers import CommandBufferCalls
from adapter.api.events import EventCalls
from adapter.api.graphs import GraphCalls
from adapter.api.kernels import KernelCalls
from adapter.api.native import NativeCalls


class Ur(CommandBufferCalls, EventCalls, GraphCalls, KernelCalls, NativeCalls):
    """Unified Runtime over one adapter. Get one from `open_adapter`.

    `urQueueFinish` is `queue_finish`, and so on. Outputs are return values, and an error result
    raises `UrError`. An enqueue takes `wait=[events]`, and returns its event if `event=True`.
    """
