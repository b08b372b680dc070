"""The parts of a queue that its lock guards, and the order that they keep between them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext

from adapter.api import handles
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.failures import on_failure
from adapter.common.locks import AdapterLock
from adapter.steps import step
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList, Lists
from adapter.v1.mode import QueueMode
from adapter.v1.supply import EventSupply
from adapter.v1.timestamps import timestamps


class QueueCore(handles.Part):
    """A queue as its events and other queues see it. Hold `lock` to use it."""

    handle: handles.Queue

    def __init__(
        self,
        handle: handles.Queue,
        context: Context,
        device: Device,
        mode: QueueMode,
        lock: AdapterLock,
        make_lists: Callable[["QueueCore"], Lists],
    ) -> None:
        self.handle = handle
        self.context = context
        self.device = device
        self.mode = mode
        self.lock = lock
        self.driver = context.driver
        self.settings = context.backend.settings
        self.steps = context.backend.steps
        self.last: Event | None = None
        """The latest command's event, until it is cleaned up. None means an idle queue."""
        self.last_list: CommandList | None = None
        self.entered_after: Event | None = None
        """A discard queue's last command when it last changed lists. It is not held."""
        self.kept_for_next: list[Waited] = []
        """Held events that a list waits for ahead of the next command, which takes them over."""
        self.active_barriers: list[Waited] = []
        self.barriers = 0
        """How many have been active."""
        self.leftovers: list[Waited] | None = None
        """Not None once a command has failed part way: see `recovery`."""
        self.timestamps = self.steps[timestamps]()
        self.supply = EventSupply(self)
        self.lists = make_lists(self)

    def owns(self, event: Waited) -> bool:
        return isinstance(event, Event) and event.queue is self

    def note_submission(self, command_list: CommandList) -> None:
        """Make the newest command of `command_list` the queue's last."""
        if command_list.events and self.last is not command_list.events[-1]:
            self.last = last = command_list.events[-1]
            if self.mode.reuses_discarded and last.discarded:
                self.supply.recycle(last, command_list)
        self.last_list = command_list

    def may_fail_unlocked(self, really: bool = True) -> AbstractContextManager[None]:
        """Put this around a stretch that lets go of the lock and calls the driver."""
        return on_failure(self.steps[end_unlocked_failure], self) if really else nullcontext()

    def leave_over(self, held: Sequence[Waited]) -> None:
        self.leftovers = [*(self.leftovers or ()), *held]


@step
def end_unlocked_failure(queue: QueueCore) -> None:
    """The queue holds its lock again by now, as its caller is about to let go of that."""
