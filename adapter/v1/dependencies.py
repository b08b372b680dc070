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
    all_own = all(map(queue.owns, wait))
    gathered: list[Waited] = []
    try:
        if not all_own:
            _prepare_switch(queue, is_copy)
        for event in () if all_own and queue.in_order_lists else wait:
            if isinstance(event, Event) and not queue.owns(event):
                if _is_pending(queue, event):
                    gathered.append(_from_other_queue(queue, event))
            elif not isinstance(event, Event) or _is_pending(queue, event):
                if isinstance(event, Event):
                    queue.submit_batch_of(event, unless_copy_is=is_copy)
                event.hold()
                gathered.append(event)
        # The queue was unlocked for each event of another, so only now is its last command known.
        _prepare_switch(queue, is_copy)
    except BaseException:
        for event in gathered:
            event.drop()
        raise
    if queue.in_order and (last := queue.last) is not None:
        already_reset = last.discarded and queue.reuses_discarded
        if not already_reset and not queue.list_keeps_order(is_copy):
            last.hold()
            gathered.insert(0, last)
    return gathered


def _prepare_switch(queue: "Queue", is_copy: bool) -> None:
    if queue.in_order and queue.last is not None:
        queue.prepare_switch(is_copy)


def _is_pending(queue: "Queue", event: Event) -> bool:
    visible = event.host_visible if queue.settings.filter_wait_lists else None
    return not (event.completed or (visible is not None and visible.poll()))


def _from_other_queue(queue: "Queue", event: Event) -> Event:
    """Return a held event that `queue` can wait for in place of `event`."""
    producer = event.queue
    with queue.steps.lock_producer(queue, producer):
        producer.submit_batch_of(event)
        if producer.device is not queue.device and (
            proxy := queue.steps.cross_devices(queue, event)
        ):
            return proxy
        event.hold()
        return event


def is_out_of_reach(queue: "Queue", event: Event) -> bool:
    return event.key.device is not None and event.queue.device.root is not queue.device.root


def cross_devices(queue: "Queue", event: Event) -> Event | None:
    """Return a held proxy for all devices, if `queue` cannot wait for `event` itself."""
    if event.completed or not is_out_of_reach(queue, event):
        return None
    return _signal_to_all_devices(event.queue, event)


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
