"""A batched queue makes and retains an event for a graph, as it does for a command buffer."""

from collections.abc import Sequence

from adapter.api.types import CommandType
from adapter.common.work import Work
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.batched import Batched, append_directly
from adapter.v2.event import Event, Waited


def with_a_retained_event(
    dispatch: Batched, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
) -> Event | None:
    if work.type is not CommandType.ENQUEUE_GRAPH_EXP:
        return append_directly.correct(dispatch, work, wait, want_event, blocking)
    event = append_directly.correct(dispatch, work, wait, True, blocking)
    assert event is not None
    # Upstream's events do not keep their context alive.
    event.context.drop()
    if not want_event:
        return None
    event.hold()
    return event


DEFECT = Defect(
    "batched-graph-leaks-event",
    ["v2"],
    [append_directly.replaced_by(with_a_retained_event)],
    shipped=seen("2026.2.0", LATEST),
)
