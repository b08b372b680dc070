"""v1 reads the ownership field of an imported event's properties, which are optional."""

from adapter.api.types import NativeProperties
from adapter.defects.defect import Defect


def unchecked_ownership(properties: NativeProperties) -> bool:
    return properties.owned


DEFECT = Defect("native-event-null-properties", {"v1": {"owns_native_event": unchecked_ownership}})
