"""A command is appended to a batch that has been executed, and never runs."""

from adapter import EventInfo, QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import MAIN_COPY_ENGINE, SIZE, copy, fill, launch_slow, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def fills_after_a_finished_copy(sim: Sim) -> None:
    ur = sim.ur
    queue = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE | QueueFlag.SUBMISSION_BATCHED)
    launched, opener = launch_slow(sim, queue), fill(sim, queue)
    _, copied = copy(sim, queue, sim.usm("device", SIZE))
    ur.event_get_info(copied, EventInfo.COMMAND_EXECUTION_STATUS)
    sim.host.sleep(200_000)
    hurried, lost = fill(sim, queue), fill(sim, queue)
    ur.queue_finish(queue)
    release(sim, launched, opener, copied, hurried, lost)


def cleaning_above(lists: int) -> Setup:
    return MAIN_COPY_ENGINE | Setup(env={"UR_L0_COMMANDLISTS_CLEANUP_THRESHOLD": str(lists)})


ENTRY = Entry(
    name="hurried-batch-stays-open",
    title="A command is appended to a batch that has been executed, and never runs",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.VARIABLE, Harm.HANG, "a batched out-of-order queue with more lists than its threshold"
    ),
    story="""
        A queue with more lists than its threshold, 20 by default, cleans up the finished ones
        before each command. If that takes its last command, the queue looks idle, and the command's
        batch is executed at once. v1 forgets that batch only when it is full or flushed, so the
        next command is appended to the closed list.
        """,
    cases=(
        Case(
            "the queue is over its threshold",
            fills_after_a_finished_copy,
            cleaning_above(2),
            draws="ZE-LIST-APPEND-CLOSED",
        ),
        Case("it is under it", fills_after_a_finished_copy, cleaning_above(20), twin=True),
    ),
)
