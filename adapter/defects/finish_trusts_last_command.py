"""A queue counts as idle once its last command is cleaned up, even if it is out-of-order."""

from contextlib import suppress

from adapter.common.program import Kernel
from adapter.defects._leaks import leak, outlive_context
from adapter.defects._listless import leave
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event
from adapter.v1.idleness import Idleness, idleness
from adapter.v1.lists import CommandList
from adapter.v1.polling import Poller
from l0sim import ZeError


class TakenForGranted(Idleness):
    def may_be_busy(self) -> bool:
        return False

    def take_last_events(self, command_list: CommandList, poller: Poller) -> list[Event]:
        """The last release has not waited either, and forgets the events that it cannot retire."""
        if self.mode.in_order:
            return command_list.take_events()
        finished = []
        with suppress(ZeError):  # A poll that fails counts as one that says pending.
            finished = poller.finished(command_list)
        forgotten = command_list.take_events()
        for kept in (kept for event in forgotten if not event.cleaned for kept in event.keeps):
            if isinstance(kept, Kernel):
                outlive_context(kept.program)
        for event in forgotten:
            leak(event)
            leave(event)
            forgotten += [
                e for e in event.dependencies if isinstance(e, Event) and e not in forgotten
            ]
        return finished


DEFECT = Defect(
    "finish-trusts-last-command",
    ["v1"],
    [idleness.replaced_by(TakenForGranted)],
    shipped=seen(FIRST, LATEST),
)
