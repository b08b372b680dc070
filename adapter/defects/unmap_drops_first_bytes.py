"""The unmap of an invalidating map does not allocate a buffer that no device has used yet."""

from adapter.api.types import MapFlag
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.buffer import unmap_allocates


def unless_invalidating(flags: MapFlag) -> bool:
    return MapFlag.WRITE_INVALIDATE_REGION not in flags


DEFECT = Defect(
    "unmap-drops-first-bytes",
    ["v2"],
    [unmap_allocates.replaced_by(unless_invalidating)],
    shipped=seen("2025.2.0", LATEST),
)
