"""After the loss of the device, a queue leaks the kernels that it launched."""

from l0lab.catalogue.entry import READ, Case, Entry
from l0lab.catalogue.idioms import launch_slow, losing_the_device, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def lose_the_device(sim: Sim, finish_first: bool) -> None:
    queue = sim.queue()
    release(sim, launch_slow(sim, queue))
    if finish_first:
        sim.ur.queue_finish(queue)
    with losing_the_device(sim, "zeCommandListHostSynchronize"):
        sim.ur.queue_finish(queue)


def under_a_launch(sim: Sim) -> None:
    lose_the_device(sim, finish_first=False)


def after_a_finish(sim: Sim) -> None:
    lose_the_device(sim, finish_first=True)


ENTRY = Entry(
    name="lost-device-leaks-kernels",
    title="After the loss of the device, a queue leaks the kernels that it launched",
    adapter="v2",
    upstream=READ,
    risk=Risk(Reach.FAILURE, Harm.LEAK, "a lost device"),
    story="""
        A queue holds each kernel that it launches, and gives them back at the end of a finish that
        succeeds. On a lost device none does, so the queue ends with those references, and their
        kernels and modules are never destroyed.
        """,
    cases=(
        Case("it is lost under a launch", under_a_launch, draws="ZE-LEAK"),
        Case("it is lost after a finish", after_a_finish, twin=True),
    ),
)
