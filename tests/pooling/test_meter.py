import pytest
from pooling_rig import measured

from l0lab import Setup, run_scenario
from l0lab.bench.pooling.cases import Case, measure
from l0lab.bench.pooling.meter import Meter
from l0lab.bench.pooling.sweep import Point
from l0lab.bench.pooling.workloads import WORKLOADS
from l0lab.bench.pooling.workloads.lanes import OUT_OF_ORDER, Lane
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
    assert (meter.stock.peak_needed, meter.stock.pools_needed) == (257, 2)
    assert metered(scenario, "v2")[0].stock.pools_needed == 0


def test_a_reset_under_the_lock_shows_as_lock_wait():
    slow = Point("slow", ("zeEventHostReset",), ns=20_000)
    inside, outside = (
        measure(Case(adapter="v1", workload="many-threads", strategy=name, point=slow, env={}))
        for name in ("keyed-fifo", "keyed-lifo")
    )
    assert inside.lock_wait_ns_per_command > 20_000 > 100 * outside.lock_wait_ns_per_command
    assert inside.host_ns_p50 <= inside.host_ns_p99


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_a_queues_end_is_teardown_as_a_contexts_is_unless_more_follow(adapter):
    def pair(workload):
        return [measured(f"burst_pools:{name}", workload, adapter) for name in ("Q256", "C256")]

    each_queue, context = pair("steady")
    assert each_queue.host_ns_per_command == context.host_ns_per_command
    assert each_queue.total_ns_per_command == context.total_ns_per_command
    assert context.total_ns_per_command > context.cold_ns_per_command + 256 * 100 / 48
    each_queue, context = pair("short-lived-queues")
    assert each_queue.host_ns_by_cause["zeEventDestroy"] == 256 * 121 / 2
    assert "zeEventDestroy" not in context.host_ns_by_cause


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("workload", ["many-threads", "sycl-stream"])
def test_the_causes_leave_the_adapter_only_its_own_fixed_costs(adapter, workload):
    found = measured("lock-free", workload, adapter)
    causes = found.host_ns_by_cause
    assert sum(causes.values()) == pytest.approx(found.host_ns_per_command, abs=1)
    assert 41 <= causes["the adapter's own work"] < 700
    assert min(causes.values()) > 0
    assert "top of the event stack" in causes or (adapter, workload) == ("v1", "sycl-stream")


def test_the_drivers_lock_is_named():
    causes = measured("lock-free", "many-threads", "v2").host_ns_by_cause
    assert any(cause.startswith("the driver's lock of ") for cause in causes)


@pytest.mark.parametrize(("queues", "kernels"), [(1, 3), (3, 1)])
def test_the_device_is_busy_once_for_work_that_overlaps(queues, kernels):
    def scenario(sim):
        lanes = [Lane(sim, kernel_ns=10**7) for _ in range(queues)]
        lanes[0].settle(*[lane.launch() for lane in lanes for _ in range(kernels)])

    assert metered(scenario)[0].busy.ns == pytest.approx(kernels * 10**7, rel=0.02)


def test_who_holds_the_events_that_the_program_does_not():
    def held(adapter, kernel_ns):
        def scenario(sim):
            lane = Lane(sim, kernel_ns=kernel_ns)
            for _ in range(9):
                lane.launch(event=False)
                sim.host.sleep(10**5)
            lane.burst(1)

        counts = metered(scenario, adapter)[0].stock.held_at_peak
        return {holder: count for holder, count in counts.items() if count}

    assert held("v1", 1) == {"program": 1, "awaiting_cleanup": 9}
    assert held("v1", 10**8) == {"program": 1, "in_flight": 9}
    assert held("v2", 1) == {"program": 1, "strategy": 63}
    unordered = metered(lambda sim: Lane(sim, OUT_OF_ORDER).burst(1), "v2")[0]
    assert unordered.stock.held_at_peak["reserved"] == 4


def test_polling_a_thousand_events_at_once_is_a_spike():
    def slowest_ns(grouped):
        env = {"UR_L0_IMMEDIATE_COMMANDLISTS_BATCH_EVENT_COMPLETIONS": grouped}
        case = Case(
            adapter="v1", workload="flood", arguments={"depth": 300}, strategy="keyed-fifo", env=env
        )
        return measure(case).slowest_enqueue_ns

    assert slowest_ns("0") > 3 * slowest_ns("1")
