"""An imported event names a queue that does not exist."""

from adapter import EventInfo
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def ask_for_queue(sim: Sim, of_the_import: bool) -> None:
    ur = sim.ur
    original = ur.enqueue_usm_fill(sim.queue(), sim.usm("device", 64), b"\x07", 64, event=True)
    imported = ur.event_create_with_native_handle(ur.event_get_native_handle(original), sim.context)
    queue = ur.event_get_info(imported if of_the_import else original, EventInfo.COMMAND_QUEUE)
    sim.note(f"the event's queue is {queue or 'null'}")
    ur.event_release(imported)
    ur.event_release(original)


def imported_event(sim: Sim) -> None:
    ask_for_queue(sim, of_the_import=True)


def enqueued_event(sim: Sim) -> None:
    ask_for_queue(sim, of_the_import=False)


ENTRY = Entry(
    name="native-event-bad-queue",
    title="An imported event reports a queue that does not exist",
    adapter="v2",
    upstream="not fixed upstream; intel/llvm #20186 proposed a fix and was closed",
    risk=Risk(Reach.DIRECT, Harm.ANSWER, "asking an imported event for its queue"),
    story="""
        A v2 event points at its queue, and the handle that the program knows lies 8 bytes before
        that. The query subtracts those 8 bytes even from null, which is what an imported event
        has. It returns success and a pointer that crashes whoever uses it.
        """,
    cases=(
        Case("the queue of an imported event", imported_event, draws="UR-QUERY-WRONG"),
        Case("the queue of an enqueued command's event", enqueued_event, twin=True),
    ),
)
