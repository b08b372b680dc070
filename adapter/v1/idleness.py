"""What a queue may conclude once its last command has been cleaned up."""

from adapter.steps import step
from adapter.v1.event import Event
from adapter.v1.lists import CommandList
from adapter.v1.mode import QueueMode
from adapter.v1.polling import Poller


class Idleness:
    def __init__(self, mode: QueueMode) -> None:
        self.mode = mode

    def may_be_busy(self) -> bool:
        """An out-of-order queue's last command says nothing about earlier ones."""
        return not self.mode.in_order

    def take_last_events(self, command_list: CommandList, poller: Poller) -> list[Event]:
        """Return the events to retire as the queue ends. It has waited, so that is all of them."""
        return command_list.take_events()


@step
def idleness(mode: QueueMode) -> Idleness:
    """Make the part that judges whether a queue with no last command is idle."""
    return Idleness(mode)
