"""A queue counts as idle once its last command is cleaned up, even if it is out-of-order."""

from adapter.common.program import Kernel
from adapter.defects._leaks import leak, outlive_context
from adapter.defects.defect import Defect
from adapter.v1.event import Event
from adapter.v1.idleness import Idleness
from adapter.v1.immediate import ImmediateQueue
from adapter.v1.lists import CommandList
from adapter.v1.queue import Queue


class TakenForGranted(Idleness):
    def may_be_busy(self, queue: Queue) -> bool:
        return False

    def take_last_events(self, queue: ImmediateQueue, command_list: CommandList) -> list[Event]:
        """The last release has not waited either, and forgets the events that it cannot retire."""
        if queue.in_order:
            return command_list.take_events()
        finished = queue.poller.finished(command_list)
        forgotten = command_list.take_events()
        for kept in (kept for event in forgotten if not event.cleaned for kept in event.keeps):
            if isinstance(kept, Kernel):
                outlive_context(kept.program)
        for event in forgotten:
            leak(event)
            forgotten += [
                e for e in event.dependencies if isinstance(e, Event) and e not in forgotten
            ]
        return finished


DEFECT = Defect("finish-trusts-last-command", {"v1": {"idleness": TakenForGranted()}})
