"""Each execution of a command buffer waits for the dependencies of all earlier ones too."""

from adapter import QueueFlag
from l0lab.catalogue.entry import READ_AND_SEEN, Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, SIZE, fill, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_after_fills(sim: Sim, names_the_fill: bool) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.SUBMISSION_IMMEDIATE)
    commands, other = recorded_fill(sim, sim.usm("device", SIZE)), sim.usm("device", SIZE)
    for _ in range(200):
        filled = fill(sim, queue, other)
        if not names_the_fill:
            ur.queue_finish(queue)
        wait = [filled] * names_the_fill
        ran = ur.enqueue_command_buffer_exp(queue, commands, wait=wait, event=True)
        ur.queue_finish(queue)
        release(sim, filled, ran)
    ur.command_buffer_release_exp(commands)


def by_wait_list(sim: Sim) -> None:
    run_after_fills(sim, True)


def by_the_host(sim: Sim) -> None:
    run_after_fills(sim, False)


_SETUP = ON_DRIVER_QUEUES | NO_IN_ORDER_LISTS | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-keeps-every-wait",
    title="A command buffer keeps every event that an execution has waited for",
    adapter="v1",
    upstream=READ_AND_SEEN,
    risk=Risk(Reach.DEFAULT, Harm.GROWTH, "a graph that is run many times with dependencies"),
    story="""
        v1 adds an execution's wait list to that of the one event which starts all executions, and
        releases it only with the command buffer. So the events pile up, and the nth execution gives
        the driver n of them to wait for. From 2025.3 an in-order queue's last command counts too,
        with no wait list at all.
        """,
    cases=(
        Case("each execution waits for a fill", by_wait_list, _SETUP, draws="ZE-GROWTH"),
        Case("the host waits for it", by_the_host, _SETUP, twin=True),
    ),
    figures=("zeEventCreate",),
)
