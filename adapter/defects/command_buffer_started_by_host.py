"""With no event to wait for, the host starts an execution, whatever the queue's list holds."""

from collections.abc import Sequence

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Waited
from adapter.v1.run_by_events import host_may_start


def if_nothing_is_awaited(awaited: Sequence[Waited] | None) -> bool:
    return awaited is None


DEFECT = Defect(
    "command-buffer-started-by-host",
    ["v1"],
    [host_may_start.replaced_by(if_nothing_is_awaited)],
    shipped=seen(FIRST, LATEST),
)
