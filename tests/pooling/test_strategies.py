import pytest

from adapter import EventKey, EventKind
from adapter.pooling.registry import STRATEGIES
from l0lab import Setup, run_scenario
from l0lab.bench.pooling.cases import Case, measure
from l0lab.bench.pooling.probes import PROBES
from l0lab.bench.pooling.sweep import Point
from l0lab.bench.pooling.workloads import WORKLOADS, Lane
from l0sim import load_profile

NEW = "keyed-lifo", "bounded", "thread-shards", "adaptive"
UNSAFE = {("v1", "single-list"): ["stray-event"], ("v1", "queue-pools"): ["stale-times"]}


def measured(strategy, workload, adapter="v1", **choices):
    return measure(Case(adapter=adapter, workload=workload, strategy=strategy, env={}, **choices))


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_probes_fail_only_the_unsafe(adapter, strategy):
    failed = [probe for probe in PROBES if measured(strategy, probe, adapter).errors]
    assert failed == UNSAFE.get((adapter, strategy), [])


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("strategy", NEW)
@pytest.mark.parametrize("schedule", ["lazy", "random:1", "random:2"])
def test_strategies_are_safe_under_other_schedules(adapter, strategy, schedule):
    def scenario(sim):
        PROBES["early-release"].body(sim, 4)
        for name in ("handoff", "phases", "many-threads"):
            WORKLOADS[name].body(sim, 2)

    run = run_scenario(scenario, Setup(adapter=adapter, pool=strategy, schedule=schedule))
    assert run.errors == []


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("workload", WORKLOADS)
def test_adaptive_matches_upstream(adapter, workload):
    own, fifo, pools = (
        measured(name, workload, adapter) for name in ("adaptive", "keyed-fifo", "queue-pools")
    )
    assert own.errors == []
    assert own.peak_needed <= own.peak_events <= min(fifo.peak_events, pools.peak_events)
    assert own.host_ns_per_command <= fifo.host_ns_per_command * 1.005
    if (adapter, workload) not in {("v1", "profiling"), ("v1", "phases")}:
        assert own.host_ns_per_command <= pools.host_ns_per_command * 1.005


@pytest.mark.parametrize(("reset_ns", "hit_rate"), [(1, 1.0), (50_000, 0.0)])
def test_adaptive_recreates_events_only_if_resets_cost_more(reset_ns, hit_rate):
    point = Point("reset", ("zeEventHostReset",), ns=reset_ns)
    assert measured("adaptive", "steady", point=point).hit_rate == hit_rate
    assert measured("keyed-lifo", "steady", point=point).hit_rate == 1.0


@pytest.mark.parametrize(("strategy", "peak"), [("adaptive", 2), ("keyed-lifo", 3)])
def test_keeping_an_internal_event_does_not_raise_adaptives_peak(strategy, peak):
    def scenario(sim):
        pool, key = sim.context.events, EventKey(EventKind.REGULAR, True, False, False, None)
        for internal, event in enumerate([pool.acquire(key, None), pool.acquire(key, None)]):
            pool.release(event, None, internal)
        for each in (key, key._replace(host_visible=False)):
            pool.release(pool.acquire(each, None), None, False)

    assert run_scenario(scenario, Setup(adapter="v1", pool=strategy)).peak_live["event"] == peak


def test_adaptive_survives_a_failed_trial():
    fault = "out-of-host-memory:2:zeEventCreate"
    setup = Setup(adapter="v1", pool="adaptive", faults=[fault])
    run = run_scenario(lambda sim: WORKLOADS["steady"].body(sim, 1), setup)
    # The first event, a failed trial, the second event and two more trials.
    assert (run.errors, run.ze_calls["zeEventCreate"]) == ([], 5)


@pytest.mark.parametrize(("strategy", "destroyed"), [("bounded", 17), ("keyed-lifo", 0)])
def test_bounded_trims_a_long_list(strategy, destroyed):
    def scenario(sim):
        Lane(sim).burst(33)
        sim.note(sim.ze.calls["zeEventDestroy"])

    assert run_scenario(scenario, Setup(adapter="v2", pool=strategy)).notes == [str(destroyed)]


def test_thread_shards_take_no_lock_but_strand_events():
    shards, lifo = (measured(name, "steady") for name in ("thread-shards", "keyed-lifo"))
    saved_ns = lifo.host_ns_per_command - shards.host_ns_per_command
    assert saved_ns == pytest.approx(2 * load_profile("pvc").costs.lock_ns)
    assert measured("thread-shards", "handoff").peak_events == 64
    assert measured("adaptive", "handoff").peak_events == 8
