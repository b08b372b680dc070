"""A wait trusts that an event got its proxy when its batch was closed."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event
from adapter.v1.proxies import missed_its_batch


def never(event: Event) -> bool:
    return False


DEFECT = Defect(
    "batch-proxy-missing-aborts",
    ["v1"],
    [missed_its_batch.replaced_by(never)],
    shipped=seen(FIRST, LATEST),
)
