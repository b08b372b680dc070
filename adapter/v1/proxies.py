"""Host-visible stand-ins for device-scope events."""

from adapter.api.types import CommandType
from adapter.common.settings import ScopeMode
from adapter.common.work import wait_then_signal
from adapter.v1.core import QueueCore
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.event import Event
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


def append_proxy(event: Event) -> None:
    """Enqueue a command that passes the signal of `event` on to the host."""
    queue = event.queue
    with own_command(queue) as waits:
        waits += gather_dependencies(queue, (event,), False)
        command_list = queue.lists.acquire(False, True, waits)
        proxy = queue.supply.create(CommandType.EVENTS_WAIT, command_list, host_visible=True)
        record(proxy, waits, wait_then_signal(queue.driver))
        event.proxy = proxy
        proxy.hold()
        queue.lists.submit(command_list, False, True)
