"""A queue takes its own lock again while it still holds that of another queue's event."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import cast

from adapter.common.locks import AdapterLock
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.dependencies import visit_event
from adapter.v1.event import Event, Waited


def lock_of(event: Event) -> AdapterLock:
    """Upstream gives each event a lock. Here an event gets one when another queue visits it."""
    state = vars(event)
    if "lock" not in state:
        lock, take = event.context.backend.lock("an event's lock"), event._take_dependencies

        def take_under_the_lock() -> Sequence[Waited]:
            with lock:
                return take()

        state.update(lock=lock, _take_dependencies=take_under_the_lock)
    return cast(AdapterLock, state["lock"])


@contextmanager
def leave_it_locked(consumer: QueueCore, event: Event) -> Iterator[None]:
    with ExitStack() as after_the_visit, visit_event.correct(consumer, event):
        yield
        after_the_visit.enter_context(lock_of(event))


DEFECT = Defect(
    "cross-queue-wait-keeps-event-locked",
    ["v1"],
    [visit_event.replaced_by(leave_it_locked)],
    shipped=seen(FIRST, LATEST),
)
