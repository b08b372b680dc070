from functools import partial

import pytest
from pooling_rig import measured

from adapter import EventKey, EventKind, UrError
from adapter.pooling.registry import STRATEGIES
from adapter.pooling.upstream import NoCache
from l0lab import Setup, run_scenario
from l0lab.bench.pooling.plan import UPSTREAM
from l0lab.bench.pooling.probes import PROBES, TIMED
from l0lab.bench.pooling.sweep import Point
from l0lab.bench.pooling.workloads import HALVES, WORKLOADS
from l0lab.bench.pooling.workloads.lanes import Lane
from l0sim import InputError, load_profile

NEW = "keyed-lifo", "bounded", "thread-shards", "adaptive", "lock-free", "freed-pools", "doubling"
UNSAFE = {("v1", "single-list"): ["stray-event"], ("v1", "queue-pools"): ["stale-times"]}


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_probes_fail_only_the_unsafe(adapter, strategy):
    failed = [probe for probe in TIMED if measured(strategy, probe, adapter).errors]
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
@pytest.mark.parametrize("workload", HALVES["tuning"])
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


@pytest.mark.parametrize(
    ("strategy", "device", "mappings", "kib"),
    [
        ("keyed-lifo", "pvc", 2, 128),
        ("doubling(size=512)", "pvc", 1, 128),
        ("doubling(size=512)", "bmg", 1, 64),
        ("doubling", "pvc", 6, 384),
        ("freed-pools(size=100)", "pvc", 4, 256),
    ],
)
def test_a_pool_takes_whole_pages_and_a_mapping(strategy, device, mappings, kib):
    found = measured(strategy, "deep-pipeline", arguments={"depth": 299}, device=device)
    assert (found.errors, found.peak_mappings, found.peak_pool_bytes) == ([], mappings, kib * 1024)


def test_pools_pile_up_on_a_release_unless_they_are_freed_or_their_events_kept():
    piling, freeing, keeping = (
        measured(name, "no-events", "v1@2026.2.1", scale=16)
        for name in ("keyed-fifo", "freed-pools", "keyed-lifo")
    )
    assert [each.peak_mappings for each in (piling, freeing, keeping)] == [4, 1, 1]
    assert piling.host_ns_per_command > 1.1 * keeping.host_ns_per_command


def test_a_preset_gives_a_strategy_back_the_very_event_that_it_had():
    assert measured("queue-pools", "early-release", "v1@2026.2.1").ran_to_its_end


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("fault", ["none", "forgets", "overfills"])
def test_pools_of_a_strategys_own(adapter, fault):
    class OneEach(NoCache):
        def acquire(self, key, queue):
            pool = self.source.create_pool(key, 1)
            if fault == "overfills":
                self.source.create(key, pool)
            return self.source.create(key, pool)

        def release(self, event, queue, internal):
            self.source.destroy(event)
            if fault != "forgets":
                self.source.destroy_pool(event.home)

    run = partial(
        run_scenario, lambda sim: Lane(sim).burst(3), Setup(adapter=adapter, pool=OneEach)
    )
    if fault == "overfills":
        with pytest.raises(InputError, match="which is full"):
            run()
    else:
        assert (bool(run().errors), run().peak_live["event_pool"]) == (fault == "forgets", 3)


@pytest.mark.parametrize("strategy", ["keyed-lifo(burst=4)", "freed-pools", "doubling"])
def test_a_failed_creation_loses_nothing(strategy):
    def scenario(sim):
        lane = Lane(sim)
        with pytest.raises(UrError):
            lane.launch()
        lane.burst(5)

    fault = f"out-of-host-memory:{3 if 'burst' in strategy else 1}:zeEventCreate"
    assert run_scenario(scenario, Setup(adapter="v1", pool=strategy, faults=[fault])).errors == []


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("workload", HALVES["held-out"])
def test_the_recommendation_holds_on_the_held_out_workloads(adapter, workload):
    lifo, own = (measured(name, workload, adapter) for name in ("keyed-lifo", UPSTREAM[adapter]))
    assert (lifo.errors, own.errors) == ([], [])
    assert lifo.host_ns_per_command <= own.host_ns_per_command * 1.005
    assert lifo.peak_events <= own.peak_events
