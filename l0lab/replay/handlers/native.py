"""Native events. What the program does with them through the driver is not in the log."""

from adapter import NativeProperties
from l0lab.replay.call import LoggedCall
from l0lab.replay.objects import Objects

_NATIVES_KEPT = 4096


def export_event(objects: Objects, call: LoggedCall) -> None:
    if (event := objects.find("event", call["hEvent"])) and call.succeeded:
        objects.ur.event_get_native_handle(event)
        objects.natives[call["phNativeEvent"].target.number] = event
        if len(objects.natives) > _NATIVES_KEPT:
            del objects.natives[next(iter(objects.natives))]


def import_event(objects: Objects, call: LoggedCall) -> None:
    """An event of the program's own making is taken to be signalled already."""
    ur, original = objects.ur, objects.natives.get(call["hNativeEvent"].number)
    if original is not None and original.held:
        native = ur.event_get_native_handle(original)
    else:
        native = None
        objects.assumed["native event"] += bool(call["hNativeEvent"].number)
    # The adapter that made the original still owns it, whatever the log says.
    properties = None if call["pProperties"].is_null else NativeProperties()
    event = ur.event_create_with_native_handle(native, objects.context(call), properties)
    objects.bind("event", call, call["phEvent"], event)
