"""A command does not hold the imported events that it waits for."""

from collections.abc import Sequence

from adapter.api.handles import Handle
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.appender import imports_to_keep
from adapter.v2.event import Waited


def none(wait: Sequence[Waited]) -> Sequence[Handle]:
    return ()


DEFECT = Defect(
    "owned-native-event-destroyed-in-use",
    ["v2"],
    [imports_to_keep.replaced_by(none)],
    shipped=seen("2026.2.0", LATEST),
)
