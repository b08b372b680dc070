"""Before daf52a475, a move waited for nothing."""

from adapter.common.buffer import Use
from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.buffer import Storage, await_earlier


def at_once(storage: Storage, use: Use) -> None:
    pass


DEFECT = Defect(
    "buffer-move-ignores-wait-list",
    ["v1"],
    [await_earlier.replaced_by(at_once)],
    shipped=seen(FIRST, "2025.0.0"),
)
