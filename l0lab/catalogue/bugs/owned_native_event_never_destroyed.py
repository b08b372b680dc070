"""An imported event that the adapter owns is never destroyed."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import release
from l0lab.catalogue.v2_idioms import owned_event
from l0lab.running.sim import Sim


def import_and_release(sim: Sim, owned: bool) -> None:
    with owned_event(sim, owned) as imported:
        release(sim, imported)


def left_to_the_adapter(sim: Sim) -> None:
    import_and_release(sim, owned=True)


def kept_by_the_program(sim: Sim) -> None:
    import_and_release(sim, owned=False)


ENTRY = Entry(
    name="owned-native-event-never-destroyed",
    title="An imported event that the adapter owns is never destroyed",
    adapter="v2",
    upstream="fixed in passing by 3bab14729, which is intel/llvm #22349",
    story="""
        The program can leave an imported driver event to the adapter. At the last release, v2
        called release on the wrapper that owns it. That gives up the ownership and does not destroy
        the event, which then outlives its pool.
        """,
    cases=(
        Case("the adapter owns it", left_to_the_adapter, draws="ZE-POOL-DESTROY-LIVE"),
        Case("the program destroys it", kept_by_the_program, twin=True),
    ),
    figures=("zeEventDestroy",),
)
