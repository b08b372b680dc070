"""A move waits for its command's wait list, and for nothing that the command's queue follows."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.buffer import Storage, await_users


def trust_the_wait_list(storage: Storage) -> None:
    pass


DEFECT = Defect(
    "buffer-move-ignores-queue-order",
    ["v1"],
    [await_users.replaced_by(trust_the_wait_list)],
    shipped=seen(FIRST, LATEST),
)
