"""Importing an event with null properties crashes v1."""

from adapter import NativeProperties
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def import_and_wait(sim: Sim, properties: NativeProperties | None) -> None:
    ur = sim.ur
    original = ur.enqueue_usm_fill(sim.queue(), sim.usm("device", 64), b"\x07", 64, event=True)
    native = ur.event_get_native_handle(original)
    imported = ur.event_create_with_native_handle(native, sim.context, properties)
    ur.event_wait([imported])
    ur.event_release(imported)
    ur.event_release(original)


def null_properties(sim: Sim) -> None:
    import_and_wait(sim, None)


def given_properties(sim: Sim) -> None:
    import_and_wait(sim, NativeProperties(owned=False))


ENTRY = Entry(
    name="native-event-null-properties",
    title="Importing a native event with null properties crashes",
    adapter="v1",
    upstream="not fixed upstream; intel/llvm #20186 proposed a fix and was closed",
    risk=Risk(Reach.DIRECT, Harm.CRASH, "importing an event with no properties"),
    story="""
        The properties of urEventCreateWithNativeHandle are optional, but v1 reads their ownership
        field without looking at the pointer. Null properties should mean that the event is not
        owned, as they do in v2.
        """,
    cases=(
        Case("null properties", null_properties, draws="UR-CRASH"),
        Case("properties that say not owned", given_properties, twin=True),
    ),
)
