"""Since dfee68373, in-order lists include a copy list, but only the compute list marks the end."""

from collections.abc import Sequence

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v1.recorded_lists import RecordedLists
from adapter.v1.run_by_events import join_lists
from l0sim import ZeEvent


def nothing(lists: RecordedLists) -> Sequence[ZeEvent]:
    return ()


DEFECT = Defect(
    "command-buffer-ends-before-last-copy",
    ["v1"],
    [join_lists.replaced_by(nothing)],
    shipped=seen("2025.2.0", LATEST),
)
