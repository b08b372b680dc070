"""A driver queue is destroyed under a command buffer's fence."""

from l0lab.catalogue.entry import READ_AND_SEEN, Case, Entry
from l0lab.catalogue.idioms import SIZE
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_fill, run_to_the_end
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_then_release(sim: Sim, queue_first: bool) -> None:
    queue, commands = sim.queue(), recorded_fill(sim, sim.usm("device", SIZE))
    run_to_the_end(sim, queue, commands)
    if queue_first:
        sim.ur.queue_release(queue)
    sim.ur.command_buffer_release_exp(commands)


def queue_first(sim: Sim) -> None:
    run_then_release(sim, True)


def command_buffer_first(sim: Sim) -> None:
    run_then_release(sim, False)


_SETUP = ON_DRIVER_QUEUES | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-fence-outlives-queue",
    title="A command buffer's fence outlives its driver queue",
    adapter="v1",
    upstream=READ_AND_SEEN,
    risk=Risk(Reach.DEFAULT, Harm.CRASH, "a graph that outlives a queue on which it ran"),
    story="""
        A command buffer makes a fence on each driver queue that runs it, and keeps it until its own
        end. It does not keep that queue, whose fences Level Zero wants destroyed first. The fences
        are found by the queue's address, so a later queue at the same address would get a stale
        one.
        """,
    cases=(
        Case("the queue is released first", queue_first, _SETUP, draws="ZE-QUEUE-DESTROY-IN-USE"),
        Case("the command buffer is", command_buffer_first, _SETUP, twin=True),
    ),
    figures=("zeFenceCreate",),
)
