"""A polling loop is ended even if the adapter never asks the driver."""

import pytest

from adapter import EventInfo, EventStatus, QueueFlag, QueueInfo
from l0lab import Setup, run_scenario
from l0lab.catalogue.idioms import SIZE, fill, scope


def spin_on_the_queue(sim):
    queue = sim.queue(QueueFlag.DISCARD_EVENTS)
    sim.ur.enqueue_usm_fill(queue, sim.usm("device", SIZE), b"\7", SIZE)
    while not sim.ur.queue_get_info(queue, QueueInfo.EMPTY):
        pass


def spin_on_the_event(sim):
    event, status = (
        fill(sim, sim.queue(QueueFlag.SUBMISSION_BATCHED)),
        EventInfo.COMMAND_EXECUTION_STATUS,
    )
    while sim.ur.event_get_info(event, status) is not EventStatus.COMPLETE:
        pass
    sim.ur.event_release(event)


def give_up_in_time(sim):
    queue = sim.queue(QueueFlag.DISCARD_EVENTS)
    sim.ur.enqueue_usm_fill(queue, sim.usm("device", SIZE), b"\7", SIZE)
    for _ in range(12_000):
        sim.ur.queue_get_info(queue, QueueInfo.EMPTY)


@pytest.mark.parametrize(
    ("scenario", "defect"),
    [
        (spin_on_the_queue, "discard-queue-never-empty"),
        (spin_on_the_event, "status-query-makes-no-proxy"),
    ],
)
def test_a_loop_with_no_way_out_is_a_hang(scenario, defect):
    setup = Setup(adapter="v1") | scope(1)
    assert run_scenario(scenario, setup).findings == []
    (error,) = run_scenario(scenario, setup | Setup(defects=[defect])).errors
    assert (error.rule, error.blame) == ("UR-ENDLESS-POLLING", "adapter")


def test_a_loop_that_gives_up_is_none():
    assert run_scenario(give_up_in_time, Setup(defects=["discard-queue-never-empty"])).errors == []
