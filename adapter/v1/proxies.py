"""Host-visible stand-ins for device-scope events."""

from adapter.api.types import CommandType
from adapter.common.settings import ScopeMode
from adapter.common.work import wait_then_signal
from adapter.steps import step
from adapter.v1.core import QueueCore
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList
from adapter.v1.recovery import own_command, record


def end_batch_with_proxy(queue: QueueCore, command_list: CommandList) -> bool:
    """Give the events that the program holds in a closing batch one proxy. Return if any did."""
    if queue.mode.scope is not ScopeMode.PROXY_PER_BATCH:
        return False
    held = [event for event in command_list.events if event.user_references]
    if not held:
        return False
    with own_command(queue) as waits:
        proxy = queue.supply.create(
            CommandType.EVENTS_WAIT, command_list, host_visible=True, multi_device=True
        )
        record(proxy, waits, queue.driver.command_list_append_barrier)
    for event in held:
        event.proxy = proxy
        proxy.hold()
    if queue.mode.reuses_discarded:
        queue.last = proxy
    return True


@step
def needs_proxy(event: Event) -> bool:
    """The host does not wait for an event that it knows to be complete."""
    return not (event.host_visible or event.completed)


@step
def missed_its_batch(event: Event) -> bool:
    """An event that the program did not hold as its batch closed has no proxy yet."""
    return needs_proxy.correct(event)


def append_proxy(event: Event) -> None:
    """Enqueue a command that passes the signal of `event` on to the host."""
    queue = event.queue
    with own_command(queue) as waits:
        waits += queue.steps[awaited_by_proxy](event)
        awaited = dict.fromkeys([*(each.ze for each in waits), event.ze])
        command_list = queue.steps[list_for_host_proxy](event, waits)
        proxy = queue.supply.create(CommandType.EVENTS_WAIT, command_list, host_visible=True)
        append = wait_then_signal(queue.driver)
        record(proxy, waits, lambda to, signal, _: append(to, signal, [*awaited]))
        event.proxy = proxy
        proxy.hold()
        queue.lists.submit(command_list, False, True)


@step
def awaited_by_proxy(event: Event) -> list[Waited]:
    """The proxy becomes its queue's last command, so on an in-order one it follows all others."""
    gathered = gather_dependencies(event.queue, (event,), False)
    if event not in gathered:
        event.hold()
        gathered.append(event)
    return gathered


@step
def list_for_host_proxy(event: Event, waits: list[Waited]) -> CommandList:
    """Taking a list may clean up finished commands, so `event` must not be locked meanwhile."""
    return event.queue.lists.acquire(False, True, waits)
