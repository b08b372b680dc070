"""The barrier that signals a cross-device proxy may stay in the producer's open batch."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.dependencies import proxy_may_batch

DEFECT = Defect(
    "cross-device-proxy-left-in-batch",
    ["v1"],
    [proxy_may_batch.replaced_by(lambda: True)],
    shipped=seen(FIRST, LATEST),
)
