"""Host-visible stand-ins for device-scope events."""

from typing import TYPE_CHECKING

from adapter.api.types import CommandType
from adapter.common.settings import ScopeMode
from adapter.common.work import wait_then_signal
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.event import Event
from adapter.v1.lists import CommandList
from adapter.v1.recovery import Attempt

if TYPE_CHECKING:
    from adapter.v1.queue import Queue


def end_batch_with_proxy(queue: "Queue", command_list: CommandList) -> bool:
    """Give the events that the program holds in a closing batch one proxy. Return if any did."""
    if queue.scope_mode is not ScopeMode.PROXY_PER_BATCH:
        return False
    held = [event for event in command_list.events if event.user_references]
    if not held:
        return False
    with Attempt(queue) as attempt:
        proxy = queue.create_event(CommandType.EVENTS_WAIT, command_list, False, True, True)
        attempt.record(proxy, queue.driver.command_list_append_barrier)
    for event in held:
        event.proxy = proxy
        proxy.hold()
    if queue.reuses_discarded:
        queue.last = proxy
    return True


def append_proxy(event: Event) -> None:
    """Enqueue a command that passes the signal of `event` on to the host."""
    queue = event.queue
    with Attempt(queue) as attempt:
        attempt.waits = gather_dependencies(queue, (event,), False)
        command_list = queue.acquire_list(False, True, attempt.waits)
        proxy = queue.create_event(CommandType.EVENTS_WAIT, command_list, False, True, False)
        event.proxy = attempt.record(proxy, wait_then_signal(queue.driver))
        proxy.hold()
        queue.submit(command_list, False, True)
