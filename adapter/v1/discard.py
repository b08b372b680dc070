"""How an in-order DISCARD_EVENTS queue makes do with two driver events.

After each command whose event nobody asked for, the list waits for that event and resets it
(`EventSupply.recycle`). A reset event cannot carry the order to another list, so leaving a list
signals an extra one.
"""

from adapter.api.types import CommandType
from adapter.common.work import wait_then_signal
from adapter.steps import step
from adapter.v1.core import QueueCore
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList
from adapter.v1.recovery import own_command, record


@step
def leave_list(queue: QueueCore, command_list: CommandList) -> None:
    """If the driver refuses the extra event, so does the call that needs it."""
    if queue.mode.reuses_discarded and queue.last and queue.last.discarded:
        with own_command(queue) as waits:
            event = queue.supply.create(CommandType.EVENTS_WAIT, command_list, multi_device=True)
            record(event, waits, wait_then_signal(queue.driver))
            queue.last = event


def enter_list(queue: QueueCore, command_list: CommandList, waits: list[Waited]) -> None:
    """Start a list after the last command, whose event the next one keeps if its `waits` do not."""
    last = queue.last
    if queue.mode.reuses_discarded and last and command_list is not queue.last_list:
        queue.driver.command_list_append_barrier(command_list.ze, None, [last.ze])
        if last not in waits:
            queue.steps[keep_awaited](queue, last)
        queue.last, queue.entered_after = None, last


@step
def keep_awaited(queue: QueueCore, last: Event) -> None:
    """The event must not be reused before the barrier that waits for it has run."""
    last.hold()
    queue.kept_for_next.append(last)
