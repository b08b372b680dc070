"""v1's context, which owns the event cache and the list cache."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.api import handles
from adapter.api.types import QueueFlag
from adapter.common import context
from adapter.pooling.source import EventSource
from adapter.v1.batched import BatchedQueue
from adapter.v1.immediate import ImmediateQueue
from adapter.v1.lists import ListCache
from adapter.v1.queue import Queue
from l0sim import CommandQueueFlag, CommandQueueMode

if TYPE_CHECKING:
    from adapter.v1.backend import Backend


class Context(context.Context):
    backend: "Backend"

    def __init__(self, backend: "Backend", devices: Sequence[handles.Device]) -> None:
        super().__init__(backend, devices)
        settings = backend.settings
        self._source = EventSource(
            backend.machine, self.ze, settings.pool_size, settings.no_event_cache
        )
        self.events = backend.steps.event_cache(self._source)
        self.lists = ListCache(backend.lock("list cache lock"))
        device = self.devices[0]
        may_copy = device.copy_engines and settings.copy_engines != range(0)
        engine = (device.copy_engines if may_copy else device.compute_engines)[0]
        flags = backend.has_counter_events * settings.in_order_lists * CommandQueueFlag.IN_ORDER
        self.synchronous_list = self.driver.command_list_create_immediate(
            self.ze, device.ze, *engine, flags, CommandQueueMode.SYNCHRONOUS
        )

    def create_queue(
        self, device: handles.Device, flags: QueueFlag, compute_index: int | None
    ) -> Queue:
        own = self.own_device(device)
        immediate = QueueFlag.SUBMISSION_IMMEDIATE in flags or (
            QueueFlag.SUBMISSION_BATCHED not in flags and self.backend.immediate_by_default(own)
        )
        queue = (ImmediateQueue if immediate else BatchedQueue)(self, own, flags, compute_index)
        if self.backend.settings.eager_init:
            queue.warm_up()
        return queue

    def destroy(self) -> None:
        self.events.close()
        self._source.close()
        for command_list in (self.synchronous_list, *self.lists.everything()):
            self.driver.command_list_destroy(command_list)
        super().destroy()
