"""From a command's wait list to the events that its driver command waits for."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from adapter.common.failures import dropped_on_failure
from adapter.common.locks import unlocked
from adapter.common.settings import ScopeMode
from adapter.steps import step
from adapter.v1.core import QueueCore
from adapter.v1.event import Event, Waited, meet_released_queue
from adapter.v1.lists import CommandList
from adapter.v1.recovery import own_command, record
from l0sim import ZeCommandList, ZeEvent


def gather_dependencies(queue: QueueCore, wait: Sequence[Waited], is_copy: bool) -> list[Waited]:
    """Return the events to wait for, each held and each on its way to the device."""
    if wait and not all(map(queue.owns, wait)):
        return queue.steps[gather_across_queues](queue, wait, is_copy)
    named = gather_named(queue, wait, is_copy) if wait and not queue.mode.in_order_lists else []
    return add_last_command(queue, named, is_copy)


@step
def gather_across_queues(queue: QueueCore, wait: Sequence[Waited], is_copy: bool) -> list[Waited]:
    """The queue is unlocked for each event of another, so its last command is read afterwards."""
    if queue.mode.in_order and queue.last is not None:
        queue.lists.prepare_switch(is_copy)
    return add_last_command(queue, gather_named(queue, wait, is_copy), is_copy)


def gather_named(queue: QueueCore, wait: Sequence[Waited], is_copy: bool) -> list[Waited]:
    gathered: list[Waited] = []
    try:
        for event in wait:
            if isinstance(event, Event) and not queue.owns(event):
                if _is_pending(queue, event):
                    gathered += _from_other_queue(queue, event)
            elif _is_pending(queue, event):
                if isinstance(event, Event):
                    queue.lists.submit_batch_of(event, unless_copy_is=is_copy)
                elif queue.mode.scope is not ScopeMode.ALL_HOST_VISIBLE:
                    # Whoever signals it may be waiting for the proxy at the end of an open batch.
                    queue.lists.submit_batches()
                event.hold()
                gathered.append(event)
    except BaseException:
        for event in gathered:
            event.drop()
        raise
    return gathered


def add_last_command(queue: QueueCore, gathered: list[Waited], is_copy: bool) -> list[Waited]:
    """Put an in-order queue's last event first, unless the next command follows it anyway."""
    if not queue.mode.in_order or queue.last is None:
        return gathered
    try:
        queue.lists.prepare_switch(is_copy)
    except BaseException:
        for event in gathered:
            event.drop()
        raise
    if (last := queue.last) is not None:
        already_reset = last.discarded and queue.mode.reuses_discarded
        if not already_reset and not queue.lists.keeps_order(is_copy):
            last.hold()
            gathered.insert(0, last)
    return gathered


def _is_pending(queue: QueueCore, event: Waited) -> bool:
    if not isinstance(event, Event):
        return not (event.is_complete() if queue.settings.filter_wait_lists else event.completed)
    visible = event.host_visible if queue.settings.filter_wait_lists else None
    return not (event.completed or (visible is not None and visible.poll()))


def _from_other_queue(queue: QueueCore, event: Event) -> Sequence[Event]:
    """Return the held event, if any, that `queue` must wait for in place of `event`."""
    producer = event.queue
    with queue.may_fail_unlocked(), queue.steps[visit_event](queue, event):
        # Another thread may have seen it end while no lock was held.
        if event.completed:
            return ()
        producer.lists.submit_batch_of(event)
        if producer.device is not queue.device:
            if producer.mode.immediate and not producer.handle.held:
                queue.steps[meet_released_queue](event)
            if proxy := queue.steps[cross_devices](queue, event):
                return (proxy,)
        event.hold()
        return (event,)


def is_out_of_reach(queue: QueueCore, event: Event) -> bool:
    return event.key.device is not None and event.queue.device.root is not queue.device.root


@step
def cross_devices(queue: QueueCore, event: Event) -> Event | None:
    """Return a held proxy for all devices, if `queue` cannot wait for `event` itself."""
    if not is_out_of_reach(queue, event):
        return None
    return _signal_to_all_devices(event.queue, event)


@step
def visit_event(consumer: QueueCore, event: Event) -> AbstractContextManager[object]:
    """The lock of an event's queue guards the event too."""
    return consumer.steps[lock_producer](consumer, event.queue)


@step
def lock_producer(consumer: QueueCore, producer: QueueCore) -> AbstractContextManager[object]:
    """Holding both locks would deadlock with a thread whose dependency runs the other way."""
    return _swapped_locks(consumer, producer)


@contextmanager
def _swapped_locks(consumer: QueueCore, producer: QueueCore) -> Iterator[None]:
    with unlocked(consumer.lock), producer.lock:
        yield


def _signal_to_all_devices(producer: QueueCore, event: Event) -> Event:
    steps = producer.steps
    with own_command(producer) as waits:
        command_list = steps[list_for_proxy](event, waits)
        proxy = steps[create_proxy](event, command_list)
        record(proxy, waits, lambda to, _, wait: steps[signal_proxy](to, proxy, wait))
        steps[hand_to_proxy](event, proxy)
        proxy.hold()
        with dropped_on_failure(proxy):
            producer.lists.submit(command_list, False, steps[proxy_may_batch]())
    return proxy


@step
def list_for_proxy(event: Event, waits: list[Waited]) -> CommandList:
    """The proxy becomes its queue's last command, so on an in-order one it follows all others."""
    waits += gather_dependencies(event.queue, (event,), False)
    return event.queue.lists.acquire(False, True, waits)


@step
def create_proxy(event: Event, command_list: CommandList) -> Event:
    """It is not a discarded event, which a discard queue would reset at once."""
    proxy = event.queue.supply.create(event.type, command_list, multi_device=True)
    proxy.cacheable = False
    return proxy


@step
def hand_to_proxy(event: Event, proxy: Event) -> None:
    """`event` is among the proxy's dependencies already, and is released with them."""


@step
def signal_proxy(target: ZeCommandList, proxy: Event, wait: Sequence[ZeEvent]) -> None:
    """The list signals the proxy, as the host does not know when to."""
    proxy.context.driver.command_list_append_barrier(target, proxy.ze, wait)


@step
def proxy_may_batch() -> bool:
    """Another queue is about to wait for the proxy, and would not submit its batch."""
    return False
