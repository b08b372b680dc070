"""A command that only writes gets a device's stale copy as it is, however little it writes."""

from adapter.common.buffer import Use
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.buffer import needs_old_bytes


def only_to_read(use: Use, size: int) -> bool:
    return use.reads


DEFECT = Defect(
    "partial-write-drops-buffer-contents",
    ["v1"],
    [needs_old_bytes.replaced_by(only_to_read)],
    shipped=seen(FIRST, LATEST),
)
