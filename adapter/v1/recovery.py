"""Keeps a queue sound when the driver refuses a call in the middle of a command.

Appends cannot be taken back, so part of the command may stay on a list with no event behind it.
What that part needs is left over with the queue until the host has waited for all its engines.
Nothing here blocks: earlier work may wait for something that the caller has yet to do.

A command keeps the held events that it waits for in one list, `waits`. Either `record` hands them
to its event, or `undo` leaves them over.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from adapter.steps import step
from adapter.v1.core import QueueCore
from adapter.v1.event import Event, Waited
from l0sim import ZeError


def record(
    event: Event, waits: list[Waited], append: Callable[..., None], *operands: object
) -> None:
    """Append the command that signals `event`, which is the newest of its list."""
    home = event.home
    assert home is not None
    try:
        append(home.ze, *operands, event.ze, [other.ze for other in waits] if waits else ())
    except ZeError:
        event.queue.steps[withdraw](event, waits)
        raise
    if waits or event.queue.kept_for_next:
        event.dependencies = [*waits, *event.queue.kept_for_next]
        waits.clear()
        event.queue.kept_for_next.clear()


@step
def withdraw(event: Event, waits: list[Waited]) -> None:
    """Nothing will signal the event, so it must leave its list before anything waits for it."""
    assert event.home is not None
    # A defect can have retired it already.
    if event.home.events and event.home.events[-1] is event:
        waits.append(event.home.events.pop())
        event.clean_up()


def undo(queue: QueueCore, waits: list[Waited], for_program: Event | None = None) -> None:
    """Give back the references of a command that failed, such as that meant `for_program`."""
    queue.steps[clear_away](queue, waits, for_program)


@step
def clear_away(queue: QueueCore, waits: list[Waited], for_program: Event | None) -> None:
    """The queue keeps its order and its lists, and the command's references are given back."""
    entered, last = queue.entered_after, queue.last
    if last is None and entered and not (entered.destroyed or entered.cleaned):
        queue.last = entered
    elif last and last.discarded and last.pooled and queue.mode.reuses_discarded:
        # Its reset was refused. It stays signalled, so the next command can wait for it.
        last.discarded, queue.last_list = False, last.home
        last.hold()
        queue.leave_over([last])
    queue.leave_over(waits)
    queue.lists.gather_strays()
    if for_program is not None:
        for_program.user_references -= 1
        for_program.drop()


@contextmanager
def own_command(queue: QueueCore) -> Iterator[list[Waited]]:
    """Give the `waits` of a command that the adapter adds by itself, and undo it if it fails."""
    waits: list[Waited] = []
    try:
        yield waits
    except ZeError:
        undo(queue, waits)
        raise


def settle(queue: QueueCore) -> None:
    """Wait for what failed commands have left on the lists, and let go of its events."""
    if (leftovers := queue.leftovers) is not None:
        queue.lists.submit_batches()
        queue.lists.wait_for_engines()
        queue.leftovers = None
        for event in leftovers:
            event.drop()
