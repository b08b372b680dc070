"""A buffer keeps its host pointer for maps, whatever its flags say."""

from adapter.api.types import MemFlag
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.buffer import maps_through_host_pointer


def always(flags: MemFlag) -> bool:
    return True


DEFECT = Defect(
    "map-uses-copied-host-pointer",
    ["v2"],
    [maps_through_host_pointer.replaced_by(always)],
    shipped=seen("2025.2.0", LATEST),
)
