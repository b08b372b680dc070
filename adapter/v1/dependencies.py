"""From a command's wait list to the events that its driver command waits for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from adapter.common.failures import dropped_on_failure
from adapter.common.locks import unlocked
from adapter.v1.event import Event, Waited
from adapter.v1.recovery import Attempt
from l0sim import ZeCommandList, ZeEvent

if TYPE_CHECKING:
    from adapter.v1.queue import Queue


def gather_dependencies(queue: "Queue", wait: Sequence[Waited], is_copy: bool) -> list[Waited]:
    """Return the events to wait for, each held and each on its way to the device."""
    foreign = [event for event in wait if not queue.owns(event)]
    stand_ins: dict[Event, Event] = {}
    try:
        # These come first, since the queue is unlocked meanwhile and its last command may change.
        for event in dict.fromkeys(foreign):
            if isinstance(event, Event) and _is_pending(queue, event):
                stand_ins[event] = _from_other_queue(queue, event)
        return _gather(
            queue, wait if foreign or not queue.in_order_lists else (), stand_ins, is_copy
        )
    finally:
        for stand_in in stand_ins.values():
            stand_in.drop()


def _gather(
    queue: "Queue", wait: Sequence[Waited], stand_ins: dict[Event, Event], is_copy: bool
) -> list[Waited]:
    gathered: list[Waited] = []
    if queue.in_order and queue.last is not None:
        queue.prepare_switch(is_copy)
        last = queue.last
        already_reset = last.discarded and queue.reuses_discarded
        if not already_reset and not queue.list_keeps_order(is_copy):
            gathered.append(last)
    for event in wait:
        if not isinstance(event, Event):
            gathered.append(event)
        elif event in stand_ins:
            gathered.append(stand_ins[event])
        elif event.queue is queue and _is_pending(queue, event):
            queue.submit_batch_of(event, unless_copy_is=is_copy)
            gathered.append(event)
    for event in gathered:
        event.hold()
    return gathered


def _is_pending(queue: "Queue", event: Event) -> bool:
    visible = event.host_visible if queue.settings.filter_wait_lists else None
    return not (event.completed or (visible is not None and visible.poll()))


def _from_other_queue(queue: "Queue", event: Event) -> Event:
    """Return a held event that `queue` can wait for in place of `event`."""
    producer = event.queue
    with queue.steps.lock_producer(queue, producer):
        producer.submit_batch_of(event)
        out_of_reach = (
            event.key.device is not None and producer.device.root is not queue.device.root
        )
        if out_of_reach and not event.completed:
            return _signal_to_all_devices(producer, event)
        event.hold()
        return event


@contextmanager
def lock_producer(consumer: "Queue", producer: "Queue") -> Iterator[None]:
    """Holding both locks would deadlock with a thread whose dependency runs the other way."""
    with unlocked(consumer.lock), producer.lock:
        yield


def _signal_to_all_devices(producer: "Queue", event: Event) -> Event:
    with Attempt(producer) as attempt:
        attempt.waits = gather_dependencies(producer, (event,), False)
        command_list = producer.acquire_list(False, True, attempt.waits)
        proxy = producer.create_event(event.type, command_list, False, False, True)
        proxy.cacheable = False
        attempt.record(proxy, lambda to, _, wait: producer.steps.signal_proxy(to, proxy, wait))
        proxy.hold()
        with dropped_on_failure(proxy):
            producer.submit(command_list, False, False)
    return proxy


def signal_proxy(target: ZeCommandList, proxy: Event, wait: Sequence[ZeEvent]) -> None:
    proxy.context.driver.command_list_append_barrier(target, proxy.ze, wait)
