"""The search for finished events skips every immediate queue that discards events."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.polling import polls_discard_queues

DEFECT = Defect(
    "discard-queue-never-polled",
    ["v1"],
    [polls_discard_queues.replaced_by(lambda: False)],
    shipped=seen(FIRST, LATEST),
)
