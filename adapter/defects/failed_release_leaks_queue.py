"""The last release returns the error of its wait, and skips each list that it cannot reset."""

from contextlib import suppress
from typing import cast

from adapter.common.failures import on_failure
from adapter.defects._leaks import leak, outlive_context
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.context import Context
from adapter.v1.core import QueueCore
from adapter.v1.event import Event
from adapter.v1.queue import end_work, give_back
from adapter.v1.recovery import settle
from l0sim import ZeError


def until_the_first_error(queue: QueueCore) -> None:
    with on_failure(outlive_context, queue.handle):
        settle(queue)
        with suppress(ZeError):
            queue.lists.submit_batches()
        queue.lists.synchronize()
    events = queue.lists.give_up()
    if events and not queue.mode.immediate and queue.context.backend.machine.faults.device_lost:
        outlive_context(queue.handle)
        for home in {event.home for event in events if event.home}:
            cast(Context, queue.context).idle_lists.forget(queue.device, home)
        events = []
    # Only a wait lets go of the barriers, and a queue that has given up makes none.
    for barrier in queue.active_barriers:
        leak(cast(Event, barrier))
    give_back(queue, events)


DEFECT = Defect(
    "failed-release-leaks-queue",
    ["v1"],
    [end_work.replaced_by(until_the_first_error)],
    shipped=seen(FIRST, LATEST),
)
