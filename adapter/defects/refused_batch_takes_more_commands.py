"""A batched queue does not note that it has closed its list, and keeps that after a failure."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.batched import remembers_closing


def forgets() -> bool:
    return False


DEFECT = Defect(
    "refused-batch-takes-more-commands",
    ["v2"],
    [remembers_closing.replaced_by(forgets)],
    shipped=seen("2026.0.0", LATEST),
)
