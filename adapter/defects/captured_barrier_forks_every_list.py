"""Before de217c160, a barrier linked an out-of-order queue's four lists even during a capture."""

from collections.abc import Sequence

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.event import Waited
from adapter.v2.out_of_order import OutOfOrder, barrier_is_captured


def never(dispatch: OutOfOrder, wait: Sequence[Waited]) -> bool:
    return False


DEFECT = Defect(
    "captured-barrier-forks-every-list",
    ["v2"],
    [barrier_is_captured.replaced_by(never)],
    shipped=seen("2026.1.1", LATEST),
)
