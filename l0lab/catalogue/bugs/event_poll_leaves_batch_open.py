"""A batched command that is only polled never completes."""

from adapter import EventInfo, EventStatus
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import BATCHED, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def poll_a_fill(sim: Sim, flush: bool) -> None:
    ur, queue = sim.ur, sim.queue(BATCHED)
    filled = fill(sim, queue)
    if flush:
        ur.queue_flush(queue)
    status = EventInfo.COMMAND_EXECUTION_STATUS
    while ur.event_get_info(filled, status) is not EventStatus.COMPLETE:
        pass
    release(sim, filled)


def only_polled(sim: Sim) -> None:
    poll_a_fill(sim, flush=False)


def flushed_first(sim: Sim) -> None:
    poll_a_fill(sim, flush=True)


ENTRY = Entry(
    name="event-poll-leaves-batch-open",
    title="A batched command that is only polled never completes",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.HANG, "a loop on an event's status, with a batched queue"),
    story="""
        A wait for an event submits the event's batch. v2's status query only asks the driver, so a
        loop that polls the event spins for ever. v1's query submits the batch.
        """,
    cases=(
        Case("the program only polls", only_polled, draws="ZE-LIST-NEVER-SUBMITTED"),
        Case("it flushes first", flushed_first, twin=True),
    ),
)
