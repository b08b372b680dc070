"""What a queue may conclude once its last command has been cleaned up."""

from typing import TYPE_CHECKING

from adapter.v1.event import Event
from adapter.v1.lists import CommandList

if TYPE_CHECKING:
    from adapter.v1.immediate import ImmediateQueue
    from adapter.v1.queue import Queue


class Idleness:
    def may_be_busy(self, queue: "Queue") -> bool:
        """An out-of-order queue's last command says nothing about earlier ones."""
        return not queue.in_order

    def take_last_events(self, queue: "ImmediateQueue", command_list: CommandList) -> list[Event]:
        """Return the events to retire as the queue ends. It has waited, so that is all of them."""
        return command_list.take_events()
