"""A finish knows the last command by its event's address, which the cache hands out again."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.batched import identity_of
from adapter.v1.event import Event


def by_address(last: Event | None) -> object:
    """Upstream caches an event together with its driver event, so the two recur together."""
    return last and last.ze


DEFECT = Defect(
    "finish-mistakes-reused-event",
    ["v1"],
    [identity_of.replaced_by(by_address)],
    shipped=seen(FIRST, LATEST),
)
