"""An imported event is destroyed while a command still waits for it."""

from l0lab.catalogue.entry import READ, Case, Entry
from l0lab.catalogue.idioms import BATCHED, SIZE, copy, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import owned_event
from l0lab.running.sim import Sim


def wait_for_an_import(sim: Sim, finish_first: bool) -> None:
    queue = sim.queue(BATCHED)
    with owned_event(sim) as imported:
        _, copied = copy(sim, queue, sim.usm("host", SIZE), imported)
        if finish_first:
            sim.ur.queue_finish(queue)
        release(sim, imported, copied)
        sim.ur.queue_finish(queue)


def released_at_once(sim: Sim) -> None:
    wait_for_an_import(sim, finish_first=False)


def released_after_a_finish(sim: Sim) -> None:
    wait_for_an_import(sim, finish_first=True)


ENTRY = Entry(
    name="owned-native-event-destroyed-in-use",
    title="An imported event is destroyed while a command still waits for it",
    adapter="v2",
    upstream=READ,
    risk=Risk(
        Reach.DIRECT, Harm.CRASH, "releasing an owned, imported event that a command waits for"
    ),
    story="""
        A program may release an event as soon as it has put it in a wait list. v2's commands do not
        hold what they wait for, which is safe for its own counter-based events. An imported event
        that the adapter owns is destroyed at once, under the command. Earlier releases never
        destroyed it.
        """,
    cases=(
        Case("it is released at once", released_at_once, draws="ZE-HANDLE-STALE"),
        Case("it is released after a finish", released_after_a_finish, twin=True),
    ),
)
