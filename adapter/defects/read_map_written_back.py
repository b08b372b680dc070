"""Every unmap copies its view into the buffer, even one that the host could only read."""

from adapter.api.types import MapFlag
from adapter.common.buffer import unmap_writes
from adapter.defects.defect import FIRST, LATEST, Defect, seen


def always(flags: MapFlag) -> bool:
    return True


DEFECT = Defect(
    "read-map-written-back",
    ["v1", "v2"],
    [unmap_writes.replaced_by(always)],
    shipped=seen(FIRST, LATEST),
)
