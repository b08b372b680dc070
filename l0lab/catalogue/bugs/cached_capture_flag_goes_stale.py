"""A queue that another's capture has pulled in does not know it."""

from adapter import QueueFlag, SyclContext, SyclError
from l0lab.catalogue.entry import Case, Entry
from l0lab.running.sim import Sim


def host_task_while_recording(sim: Sim, on_the_fork: bool) -> None:
    sycl, memory = SyclContext(sim.ur), sim.usm("device", 64)
    origin, fork = (sycl.queue(sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)) for _ in "12")
    origin.begin_recording()
    filled = origin.submit(lambda group: group.fill(memory, b"\x07", 64), event=True)
    forked = fork.submit(lambda group: group.depends_on(filled), event=True)

    ran: list[str] = []
    try:
        queue = fork if on_the_fork else origin
        queue.submit(lambda group: group.host_task(lambda: ran.append("at record time")))
    except SyclError as error:
        sim.note(f"refused: {error}")
    sim.expect(ran, [], "when the host task ran")

    origin.submit(lambda group: group.depends_on(forked))
    sim.ur.graph_destroy_exp(origin.end_recording())
    sim.ur.event_release(filled)
    sim.ur.event_release(forked)


def on_a_forked_queue(sim: Sim) -> None:
    host_task_while_recording(sim, on_the_fork=True)


def on_the_queue_that_began(sim: Sim) -> None:
    host_task_while_recording(sim, on_the_fork=False)


ENTRY = Entry(
    name="cached-capture-flag-goes-stale",
    title="A forked queue's host task runs at record time, and is missing from the graph",
    adapter="v2",
    upstream="intel/llvm #21927, a draft; #22604 was merged instead",
    story="""
        SYCL must refuse a host task while its queue records a graph, and asked UR about that for
        each one. The draft keeps the answer in a flag of the queue. But the driver also records a
        queue that waits for a captured event, and nothing sets that queue's flag.

        The consequence shown here is our inference about a draft change: its diff was not
        available, and no release had it.
        """,
    cases=(
        Case("a host task on a forked queue", on_a_forked_queue, draws="SCENARIO-EXPECTATION"),
        Case("a host task on the queue that began", on_the_queue_that_began, twin=True),
    ),
)
