"""Only a map with the READ flag gets the buffer's bytes, yet the unmap writes them all back."""

from adapter.api.types import MapFlag
from adapter.common.buffer import map_reads
from adapter.defects.defect import FIRST, LATEST, Defect, seen


def if_asked(flags: MapFlag) -> bool:
    return MapFlag.READ in flags


DEFECT = Defect(
    "write-map-skips-read",
    ["v1", "v2"],
    [map_reads.replaced_by(if_asked)],
    shipped=seen(FIRST, LATEST),
)
