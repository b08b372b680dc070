"""An appended command buffer's reset list is destroyed while it may still be running."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, release
from l0lab.catalogue.recordings import APPENDED, recorded_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_then_release(sim: Sim, finishes_first: bool) -> None:
    ur, queue = (
        sim.ur,
        sim.queue(QueueFlag.SUBMISSION_IMMEDIATE | QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE),
    )
    commands = recorded_fill(sim, sim.usm("device", SIZE))
    ran = ur.enqueue_command_buffer_exp(queue, commands, event=True)
    if finishes_first:
        ur.queue_finish(queue)
    else:
        ur.event_wait([ran])
    ur.command_buffer_release_exp(commands)
    ur.queue_finish(queue)
    release(sim, ran)


def after_its_event(sim: Sim) -> None:
    run_then_release(sim, False)


def after_a_finish(sim: Sim) -> None:
    run_then_release(sim, True)


_SETUP = APPENDED | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-ends-before-its-resets",
    title="An appended command buffer is complete before its reset list has run",
    adapter="v1",
    upstream="not fixed upstream, but off by default since intel/llvm #17097",
    risk=Risk(Reach.VARIABLE, Harm.CRASH, "a graph that is destroyed right after its run"),
    story="""
        With UR_L0_CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH=1, the default of 2025.1 on PVC, v1 appends
        a command buffer's lists to the queue's immediate list. The list that resets its events
        comes after the execution's event. So a release that has waited for that event destroys the
        list and its events in use.
        """,
    cases=(
        Case(
            "it is released once its event is complete",
            after_its_event,
            _SETUP,
            draws="ZE-LIST-DESTROY-IN-USE",
        ),
        Case("the queue is finished first", after_a_finish, _SETUP, twin=True),
    ),
)
