"""A command buffer's second execution is reported complete by the signal of its first."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, note_contents, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_a_recorded_fill(sim: Sim, times: int) -> None:
    ur, queue, memory = sim.ur, sim.queue(), sim.usm("host", SIZE)
    commands = recorded_fill(sim, memory)
    for _ in range(times):
        sim.host.write(memory, bytes(SIZE))
        ran = ur.enqueue_command_buffer_exp(queue, commands, event=True)
        ur.event_wait([ran])
        note_contents(sim, memory)
        release(sim, ran)
    ur.queue_finish(queue)
    ur.command_buffer_release_exp(commands)


def run_twice(sim: Sim) -> None:
    run_a_recorded_fill(sim, 2)


def run_once(sim: Sim) -> None:
    run_a_recorded_fill(sim, 1)


_LATE = ON_DRIVER_QUEUES | Setup(schedule="lazy")

ENTRY = Entry(
    name="command-buffer-ends-on-old-signal",
    title="A command buffer's second execution is reported complete before it has run",
    adapter="v1",
    upstream="not fixed upstream",
    risk=Risk(Reach.DEFAULT, Harm.NONE, "a graph that is run again"),
    story="""
        A command buffer runs on a driver queue of its own, and the UR queue waits for an event that
        marks its end. That event stays signalled until the next execution resets it, on the other
        driver queue. If the UR queue looks before that reset, it takes the old signal for the new.

        The reset is submitted first. By default both go to the same compute engine, for which
        Intel's driver has one ring up to Xe3, and so no such card should show it. It would take
        two rings: UR_L0_USE_COMPUTE_ENGINE=-1 with several engines, or the secondary contexts of
        Xe3P. The simulated device keeps only the order that the specification gives.
        """,
    cases=(
        Case("it is run twice", run_twice, _LATE, draws="UR-WAIT-RETURNED-EARLY"),
        Case("it is run once", run_once, _LATE, twin=True),
    ),
    figures=("zeCommandListAppendEventReset",),
    timing_dependent=True,
)
