"""With a proxy for each batch, a queue's release resets a list in use."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import launch_slow, scope
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def release_a_busy_queue(sim: Sim) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    launched = launch_slow(sim, queue)
    sim.ur.queue_release(queue)
    sim.ur.event_release(launched)


ENTRY = Entry(
    name="release-misses-batch-proxy",
    title="With a proxy for each batch, a queue's release resets a list in use",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.VARIABLE, Harm.CRASH, "the release of a batched in-order queue"),
    story="""
        Under UR_L0_DEVICE_SCOPE_EVENTS=2, a batch ends with a barrier that signals its events'
        proxy. An in-order queue's release waits for the last command's event alone. It then resets
        the list and gives up the proxy, while that barrier may be yet to run.
        """,
    cases=(
        Case(
            "each batch has a proxy", release_a_busy_queue, scope(2), draws="ZE-LIST-RESET-IN-USE"
        ),
        Case("the host sees every event", release_a_busy_queue, scope(0), twin=True),
    ),
)
