"""Host-visible stand-ins for device-scope events."""

from typing import TYPE_CHECKING

from adapter.api.types import CommandType
from adapter.common.settings import ScopeMode
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.event import Event
from adapter.v1.lists import CommandList

if TYPE_CHECKING:
    from adapter.v1.queue import Queue


def end_batch_with_proxy(queue: "Queue", command_list: CommandList) -> bool:
    """Give the events that the program holds in a closing batch one proxy. Return if any did."""
    if queue.scope_mode is not ScopeMode.PROXY_PER_BATCH:
        return False
    held = [event for event in command_list.events if event.user_references]
    if not held:
        return False
    proxy = queue.create_event(CommandType.EVENTS_WAIT, command_list, False, True, True)
    for event in held:
        event.proxy = proxy
        proxy.hold()
    if queue.reuses_discarded:
        queue.last = proxy
    queue.driver.command_list_append_barrier(command_list.ze, proxy.ze)
    return True


def append_proxy(event: Event) -> None:
    """Enqueue a command that passes the signal of `event` on to the host."""
    queue = event.queue
    waits = gather_dependencies(queue, (event,), False)
    command_list = queue.acquire_list(False, True, waits)
    event.proxy = proxy = queue.create_event(
        CommandType.EVENTS_WAIT, command_list, False, True, False
    )
    proxy.hold()
    proxy.dependencies = waits
    queue.driver.command_list_append_wait_on_events(command_list.ze, [e.ze for e in waits])
    queue.driver.command_list_append_signal_event(command_list.ze, proxy.ze)
    queue.submit(command_list, False, True)
