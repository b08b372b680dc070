"""Every part of a discrete GPU's buffer is mapped to the start of its host memory."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.buffer import view_in
from l0sim import Pointer


def at_the_start(host: Pointer, offset: int) -> Pointer:
    return host


DEFECT = Defect(
    "map-ignores-offset",
    ["v2"],
    [view_in.replaced_by(at_the_start)],
    shipped=seen("2025.2.0", LATEST),
)
