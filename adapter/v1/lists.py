"""A queue's driver lists: the record of one, and what immediate and batched ones both can do."""

from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from attrs import define, field

from adapter.common.device import Engine
from l0sim import CommandQueuePriority, ZeCommandList, ZeCommandQueue

if TYPE_CHECKING:
    from adapter.v1.event import Event, Waited


class ListKind(NamedTuple):
    """What a cached list must match."""

    ordinal: int
    in_order: bool
    immediate: tuple[int, CommandQueuePriority] | None = None
    """An immediate list's engine index and priority."""


@define(eq=False)
class CommandList:
    ze: ZeCommandList
    kind: ListKind
    engine: Engine
    is_copy: bool
    events: deque["Event"] = field(factory=deque, init=False)
    """The held events of its commands that have yet to be retired, oldest first."""
    appended: int = field(default=0, init=False)
    behind_barrier: int = field(default=0, init=False)
    """The number of the queue's latest barrier that its next command follows."""

    def take_events(self, through: int | None = None) -> list["Event"]:
        """Remove and return the events up to the position `through`, or all."""
        events, taken = self.events, []
        while events and (through is None or events[0].position <= through):
            taken.append(events.popleft())
        return taken


def retire(events: Sequence["Event"]) -> None:
    """Clean up finished events that were taken off their list."""
    for event in events:
        backend = event.context.backend
        event.clean_up()
        event.drop()
        backend.spend(backend.costs.v1_retire_ns)


class Lists:
    """The part of a queue that gets commands to the device. The caller holds the queue's lock."""

    @abstractmethod
    def acquire(self, is_copy: bool, batchable: bool, waits: list["Waited"]) -> CommandList:
        """Return the list for the next command, which `waits` holds the dependencies of."""

    @abstractmethod
    def on_busy_engines(self) -> Sequence[CommandList]:
        """Return a list to append to for each engine that the queue has used."""

    @abstractmethod
    def submit(self, command_list: CommandList, blocking: bool, batchable: bool) -> None:
        """Finish the command that was just appended: run its list, or leave it to fill."""

    @abstractmethod
    def submit_together(self, lists: Sequence[CommandList]) -> None:
        """As `submit`, for one command that spans several lists."""

    @abstractmethod
    def prepare_switch(self, is_copy: bool) -> None:
        """Make the last command of an in-order queue something that another list can wait for."""

    @abstractmethod
    def keeps_order(self, is_copy: bool) -> bool:
        """Whether the driver itself puts the next command after the last one."""

    @abstractmethod
    def synchronize(self) -> None:
        """Wait for all that is submitted."""

    @abstractmethod
    def drain(self) -> None:
        """Submit all that is enqueued, and wait for it."""

    @abstractmethod
    def wait_for_engines(self) -> None:
        """As `synchronize`, but trust no event, keep the lock and retire nothing."""

    @abstractmethod
    def engines_are_idle(self) -> bool: ...

    @abstractmethod
    def reclaim(self) -> None:
        """Retire what has finished, without waiting."""

    @abstractmethod
    def warm_up(self) -> None:
        """Create lists ahead of their first use."""

    @abstractmethod
    def native(self) -> ZeCommandList | ZeCommandQueue: ...

    @abstractmethod
    def driver_queue(self, is_copy: bool, engine: Engine | None = None) -> ZeCommandQueue:
        """Return a driver queue to run a command buffer's list: on `engine`, or the next one."""

    @abstractmethod
    def give_up(self) -> list["Event"]:
        """Hand the lists of a finished queue to the cache. Return the events left on them."""

    # Immediate lists hold nothing back, so for them these do nothing.

    def submit_batch_of(self, event: "Event", unless_copy_is: bool | None = None) -> None:
        """Submit the open batch that holds `event`, if there is one."""

    def submit_batches(self) -> None:
        """Submit the open batches."""

    def make_visible(self, event: "Event") -> None:
        """See that the host can tell when `event` is signalled, once the batches are submitted."""

    def gather_strays(self) -> None:
        """See that the lists which a failed command had taken are still run."""

    def destroy(self) -> None:
        """Destroy the driver's queues, once no event of this queue is left."""
