"""The v1 adapter as a whole, and its wait for events."""

from collections.abc import Sequence

from adapter.api import handles
from adapter.api.types import NullDereference
from adapter.common import backend
from adapter.common.settings import Settings
from adapter.steps import Steps, step
from adapter.v1.context import Context
from adapter.v1.core import QueueCore
from adapter.v1.event import Event, Waited, meet_released_queue
from adapter.v1.lists import retire
from adapter.v1.mode import Modes
from l0sim import Machine


@step
def make_all_visible(events: Sequence[Waited]) -> bool:
    """Give each device-scope event its proxy. Return whether the wait goes on."""
    for event in events:
        if isinstance(event, Event):
            with event.queue.lock:
                event.queue.lists.make_visible(event)
    return True


class Backend(backend.Backend):
    name = "v1"

    def __init__(self, machine: Machine, settings: Settings, steps: Steps) -> None:
        super().__init__(machine, settings, steps)
        self.cleanup_interval = settings.cleanup_interval
        self._modes = Modes(settings, steps, self.driver.version, self.driver.extensions)

    def create_context(self, devices: Sequence[handles.Device]) -> Context:
        return Context(self, self._modes, devices)

    def wait(self, events: Sequence[handles.Event]) -> None:
        waited: Sequence[Waited] = events  # type: ignore[assignment]  # A cast costs a call.
        if self.settings.scope_mode and not self.steps[make_all_visible](waited):
            return
        for event in waited:
            if isinstance(event, Event):
                with event.queue.lock:
                    if not event.queue.mode.immediate:
                        event.queue.lists.submit_batches()
        to_reclaim: dict[QueueCore, None] = {}
        for event in waited:
            if not isinstance(event, Event):
                if not event.completed:
                    self.ze.event_host_synchronize(event.ze)
                    event.note_completion()
                continue
            if not event.completed:
                # Each event that the program was meant to get has one by now. Upstream trusts that.
                if (visible := event if event.key.host_visible else event.proxy) is None:
                    raise NullDereference("ze")
                self.ze.event_host_synchronize(visible.ze)
                event.completed = True
            queue = event.queue
            with queue.lock:
                if not (queue.mode.immediate and queue.mode.in_order):
                    event.clean_up()
                    to_reclaim[queue] = None
                elif not queue.handle.held:
                    self.steps[meet_released_queue](event)
                elif event.home is not None:
                    retire(event.home.take_events(event.position))
        # Upstream's hash set gives the later of two queues first. With more, addresses decide.
        for queue in reversed(to_reclaim):
            with queue.lock:
                queue.lists.reclaim()
