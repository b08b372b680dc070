"""v1 reads the ownership field of an imported event's properties, which are optional."""

from adapter.api.types import NativeProperties, NullDereference
from adapter.common.imported import owns_native_event
from adapter.defects.defect import FIRST, LATEST, Defect, seen


def unchecked_ownership(properties: NativeProperties | None) -> bool:
    if properties is None:
        raise NullDereference("owned")
    return properties.owned


DEFECT = Defect(
    "native-event-null-properties",
    ["v1"],
    [owns_native_event.replaced_by(unchecked_ownership)],
    shipped=seen(FIRST, LATEST),
)
