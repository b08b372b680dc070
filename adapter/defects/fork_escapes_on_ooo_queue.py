"""Before de217c160, a command that waits for a captured event took the next list in turn."""

from collections.abc import Sequence

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.event import Waited
from adapter.v2.out_of_order import OutOfOrder, joins_capture


def never(dispatch: OutOfOrder, wait: Sequence[Waited]) -> bool:
    return False


DEFECT = Defect(
    "fork-escapes-on-ooo-queue",
    ["v2"],
    [joins_capture.replaced_by(never)],
    shipped=seen("2026.1.1", LATEST),
)
