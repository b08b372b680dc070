"""The v1 adapter as a whole."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from adapter.api import handles
from adapter.common import backend
from adapter.common.device import Device
from adapter.common.imported import ImportedEvent
from adapter.common.settings import ALL_HOST_VISIBLE, PROXY_ON_DEMAND, Settings
from adapter.v1.context import Context
from adapter.v1.event import Event
from adapter.v1.lists import retire
from adapter.v1.proxies import append_proxy
from adapter.v1.queue import Queue
from l0sim import Machine

if TYPE_CHECKING:
    from adapter.v1.steps import Steps


class Backend(backend.Backend):
    name = "v1"
    steps: "Steps"

    def __init__(self, machine: Machine, settings: Settings, steps: "Steps") -> None:
        super().__init__(machine, settings, steps)
        grouped = settings.group_completions * settings.group_size * settings.max_groups
        self.cleanup_interval = max(settings.event_threshold, grouped)
        wanted = settings.in_order_lists
        self.in_order_lists = (
            steps.prefers_in_order_lists(self.driver.version) if wanted is None else wanted
        )
        extension = "ZE_experimental_event_pool_counter_based"
        self.has_counter_events = settings.counter_events and extension in self.driver.extensions

    def immediate_by_default(self, device: Device) -> bool:
        if self.settings.immediate_mode < 0:
            return self.steps.prefers_immediate_lists(device, self.driver.version)
        return self.settings.immediate_mode > 0

    def create_context(self, devices: Sequence[handles.Device]) -> Context:
        return Context(self, devices)

    def wait(self, events: Sequence[handles.Event]) -> None:
        own = []
        for event in events:
            if isinstance(event, Event):
                own.append(event)
                with event.queue.lock:
                    _make_waitable(event)
        to_reclaim: dict[Queue, None] = {}
        for imported in events if len(own) < len(events) else ():
            if isinstance(imported, ImportedEvent):
                self.ze.event_host_synchronize(imported.ze)
        for event in own:
            if not event.completed:
                self.ze.event_host_synchronize(cast(Event, event.host_visible).ze)
                event.completed = True
            queue = event.queue
            with queue.lock:
                if not (queue.immediate and queue.in_order):
                    event.clean_up()
                    to_reclaim[queue] = None
                elif event.home is not None:
                    retire(event.home.take_events(event.position))
        if not to_reclaim:
            return
        # Upstream's hash set gives the later of two queues first. With more, addresses decide.
        for queue in reversed(to_reclaim):
            with queue.lock:
                queue.reclaim()


def _make_waitable(event: Event) -> None:
    queue = event.queue
    if queue.scope_mode is not PROXY_ON_DEMAND:
        queue.submit_batches()
    if queue.scope_mode is not ALL_HOST_VISIBLE:
        if not (event.host_visible or event.completed):
            append_proxy(event)
        queue.submit_batches()
