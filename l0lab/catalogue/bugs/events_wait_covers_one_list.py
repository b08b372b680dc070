"""An events-wait with no wait list misses an out-of-order queue's commands."""

from adapter import QueueFlag
from l0lab.catalogue.entry import READ, Case, Entry
from l0lab.catalogue.idioms import SIZE, fill, note_contents, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def fill_and_wait(sim: Sim, name_the_fill: bool) -> None:
    queue, memory = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE), sim.usm("host", SIZE)
    filled = fill(sim, queue, memory)
    waited = sim.ur.enqueue_events_wait(queue, [filled] if name_the_fill else [], event=True)
    sim.ur.event_wait([waited])
    note_contents(sim, memory)
    sim.ur.queue_finish(queue)
    release(sim, filled, waited)


def no_wait_list(sim: Sim) -> None:
    fill_and_wait(sim, name_the_fill=False)


def wait_list(sim: Sim) -> None:
    fill_and_wait(sim, name_the_fill=True)


ENTRY = Entry(
    name="events-wait-covers-one-list",
    title="An events-wait with no wait list misses an out-of-order queue's commands",
    adapter="v2",
    upstream=READ,
    risk=Risk(
        Reach.DIRECT, Harm.DATA, "an events-wait with no wait list, on an out-of-order queue"
    ),
    story="""
        With no wait list, the event of urEnqueueEventsWait must follow all earlier commands of the
        queue. An out-of-order queue deals its commands onto four lists, and deals this one like any
        other. So its event follows only the commands that happen to be on that list.
        """,
    cases=(
        Case("no wait list", no_wait_list, draws="UR-WAIT-RETURNED-EARLY"),
        Case("a wait list that names the fill", wait_list, twin=True),
    ),
    figures=("zeCommandListAppendWaitOnEvents",),
)
