"""A batched queue knows of a capture only by a flag that its own begin call sets."""

from collections.abc import Sequence

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.batched import Batched, is_captured
from adapter.v2.event import Waited


def by_own_flag(dispatch: Batched, wait: Sequence[Waited]) -> bool:
    return dispatch.queue.capture.began


DEFECT = Defect(
    "batched-queue-cannot-join-capture",
    ["v2"],
    [is_captured.replaced_by(by_own_flag)],
    shipped=seen("2026.1.1", LATEST),
)
