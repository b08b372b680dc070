import pytest

from l0lab import Setup, run_scenario
from l0lab.bench.pooling.cases import Case, measure
from l0lab.bench.pooling.meter import Meter
from l0lab.bench.pooling.sweep import Point
from l0lab.bench.pooling.workloads import WORKLOADS, Lane
from l0sim import KernelCode


def metered(scenario, adapter="v1"):
    meter = Meter()
    run = run_scenario(scenario, Setup(adapter=adapter, observers=(meter.attach,)))
    assert run.errors == []
    return meter, run


def test_the_meter_changes_nothing():
    def scenario(sim):
        WORKLOADS["many-threads"].body(sim, 1)

    assert metered(scenario)[1] == run_scenario(scenario, Setup(adapter="v1"))


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_host_time_is_the_time_in_ur_without_waiting_for_the_device(adapter):
    def rounds(idle_ns, kernel_ns):
        def scenario(sim):
            kernel = sim.kernel(KernelCode("work", duration_ns=kernel_ns))
            queue = sim.queue()
            for _ in range(3):
                start_ns = sim.host.now_ns
                event = sim.ur.enqueue_kernel_launch(queue, kernel, event=True)
                sim.host.sleep(idle_ns)
                sim.ur.event_wait([event])
                sim.ur.event_release(event)
                sim.ur.queue_finish(queue)
                sim.note(sim.host.now_ns - start_ns - idle_ns)

        meter, run = metered(scenario, adapter)
        return meter.commands[1].host_ns, int(run.notes[1])

    host_ns, elapsed_ns = rounds(idle_ns=10**6, kernel_ns=1)
    assert host_ns == elapsed_ns
    slow_host_ns, slow_elapsed_ns = rounds(idle_ns=0, kernel_ns=10**7)
    assert slow_host_ns == host_ns
    assert slow_elapsed_ns > 10**7


def test_a_finish_is_shared_by_its_commands():
    meter, _ = metered(lambda sim: WORKLOADS["no-events"].body(sim, 3), "v2")
    second_period = meter.commands[16:32]
    assert len({command.host_ns for command in second_period}) == 1
    assert sum(command.driver_calls for command in second_period) % 16 == 1


def test_the_need_counts_distinct_events_held_at_once():
    def scenario(sim):
        lane = Lane(sim)
        first = lane.launch()
        sim.ur.event_retain(first)
        sim.ur.event_release(first)
        lane.burst(256)
        lane.settle(first)
        lane.burst(3)

    meter, _ = metered(scenario)
    assert (meter.peak_needed, meter.pools_needed) == (257, 2)
    assert metered(scenario, "v2")[0].pools_needed == 0


def test_a_reset_under_the_lock_shows_as_lock_wait():
    slow = Point("slow", ("zeEventHostReset",), ns=20_000)
    inside, outside = (
        measure(Case(adapter="v1", workload="many-threads", strategy=name, point=slow, env={}))
        for name in ("keyed-fifo", "keyed-lifo")
    )
    assert inside.lock_wait_ns_per_command > 20_000 > 100 * outside.lock_wait_ns_per_command
    assert inside.host_ns_p50 <= inside.host_ns_p99
