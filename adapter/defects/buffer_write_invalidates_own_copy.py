"""A write keeps the copy that was last filled, which need not be the one that it goes to."""

from adapter.common.device import Device
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.buffer import Storage, written_copy


def last_filled(storage: Storage, device: Device) -> Device:
    return storage.latest or device


DEFECT = Defect(
    "buffer-write-invalidates-own-copy",
    ["v1"],
    [written_copy.replaced_by(last_filled)],
    shipped=seen(FIRST, LATEST),
)
