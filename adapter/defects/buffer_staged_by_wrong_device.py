"""Both legs of a move through the host run on the context's first device."""

from adapter.common.context import Context
from adapter.common.device import Device
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.context import own_list_reaches


def reaches_all(context: Context, device: Device) -> bool:
    return True


DEFECT = Defect(
    "buffer-staged-by-wrong-device",
    ["v1"],
    [own_list_reaches.replaced_by(reaches_all)],
    shipped=seen(FIRST, LATEST),
)
