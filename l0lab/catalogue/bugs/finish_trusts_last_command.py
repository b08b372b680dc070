"""A finish returns at once, because the newest command has been waited for."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SLOW, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def launch_fill_and_finish(sim: Sim, wait_for_the_fill: bool) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    launched = ur.enqueue_kernel_launch(queue, sim.kernel(SLOW), event=True)
    filled = fill(sim, queue)
    if wait_for_the_fill:
        ur.event_wait([filled])
    ur.queue_finish(queue)
    ur.event_wait([launched])
    release(sim, launched, filled)


def after_a_wait(sim: Sim) -> None:
    launch_fill_and_finish(sim, wait_for_the_fill=True)


def with_no_wait(sim: Sim) -> None:
    launch_fill_and_finish(sim, wait_for_the_fill=False)


ENTRY = Entry(
    name="finish-trusts-last-command",
    title="urQueueFinish returns while an earlier command is still running",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DEFAULT,
        Harm.DATA,
        "a wait for the newest command of an out-of-order queue, and then for the queue",
    ),
    story="""
        v1 waits for a queue only if it has a last command, and forgets that command once the
        program has waited for its event. On an out-of-order queue earlier commands may still be
        running. A finish on immediate lists then returns at once, and so do an events-wait with no
        wait list and the queue's last release.
        """,
    cases=(
        Case(
            "a slow kernel, then a fill that is waited for",
            after_a_wait,
            draws="UR-WAIT-RETURNED-EARLY",
        ),
        Case("nothing waits for the fill", with_no_wait, twin=True),
    ),
    figures=("zeCommandListHostSynchronize",),
)
