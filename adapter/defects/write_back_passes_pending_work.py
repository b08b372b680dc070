"""A buffer's release copies it to its host pointer first, and waits for its commands after."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.buffer import OnHost, before_write_back


def at_once(storage: OnHost) -> None:
    pass


DEFECT = Defect(
    "write-back-passes-pending-work",
    ["v2"],
    [before_write_back.replaced_by(at_once)],
    shipped=seen("2026.0.0", LATEST),
)
