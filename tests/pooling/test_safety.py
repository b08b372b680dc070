"""A strategy's races are found at its own line, and its correct twin is left alone."""

import pytest
from cli_rig import report
from pooling_rig import SMALL, data, measured, standings, text

from adapter.pooling.caches import KeyedLifo
from adapter.pooling.registry import STRATEGIES
from l0lab import Setup, run_scenario
from l0lab.bench.pooling import probes
from l0lab.bench.pooling.workloads.lanes import Lane

RACY = """
from adapter.pooling.caches import KeyedLifo

class ChecksThenActs(KeyedLifo):
    def take(self, key):
        with self.lock:
            event = self.idle[key][-1] if self.idle[key] else None
        with self.lock:
            if event in self.idle[key]:
                self.idle[key].remove(event)
        return event

class PopsWhatItSaw(KeyedLifo):
    def take(self, key):
        if self.idle[key]:
            with self.lock:
                return self.idle[key].pop()
"""


class Flagged(KeyedLifo):
    """It hands events over with a flag, which is right only if both sides use that."""

    stores = loads = True

    def __init__(self, source):
        super().__init__(source)
        self._flag = source.atomic("flag")

    def keep(self, event):
        if self.stores:
            self._flag.store(True)
        self.idle[event.key].append(event)

    def take(self, key):
        if self.loads:
            self._flag.load()
        return self.idle[key].pop() if self.idle[key] else None


def two_turns(between):
    def scenario(sim):
        lanes, lock = (Lane(sim), Lane(sim)), sim.host.lock()

        def second():
            sim.host.sleep(10**6)
            with lock if between == "the program's lock" else sim.host.lock():
                lanes[1].burst(1)

        if between == "spawn":
            lanes[0].burst(1)
        thread = sim.host.spawn(second)
        if between == "join":
            sim.host.join(thread)
        if between != "spawn":
            with lock:
                lanes[0].burst(1)

    return scenario


def rules_of(scenario, **switches):
    setup = Setup(adapter="v2", pool=type("Own", (Flagged,), switches))
    return [finding.rule for finding in run_scenario(scenario, setup).findings]


@pytest.mark.parametrize("between", ["time", "spawn", "join", "the program's lock"])
def test_only_time_between_two_threads_is_a_race(between):
    found = rules_of(two_turns(between), stores=False, loads=False)
    assert found == ["POOL-RACE"] * (between == "time")


@pytest.mark.parametrize(("stores", "loads"), [(True, True), (True, False), (False, True)])
def test_an_atomic_orders_threads_if_both_use_it(stores, loads):
    found = rules_of(two_turns("time"), stores=stores, loads=loads)
    assert found == ["POOL-RACE"] * (not (stores and loads))


def test_an_atomic_has_a_cost_and_a_higher_one_when_it_is_fought_over():
    def scenario(sim):
        counter, costs = sim.context.source.atomic("counter", 0), sim.machine.profile.costs
        start_ns = sim.host.now_ns
        assert (counter.add(2), counter.exchange(5), counter.compare_exchange(4, 6)) == (
            0,
            2,
            False,
        )
        assert sim.host.now_ns - start_ns == 3 * costs.atomic_ns
        start_ns = sim.host.now_ns
        threads = [sim.host.spawn(counter.compare_exchange, 5, value) for value in (7, 8)]
        assert list(map(sim.host.join, threads)) == [True, False]
        assert sim.host.now_ns - start_ns == costs.atomic_ns + costs.lock_handoff_ns
        assert counter.load() == 7

    assert run_scenario(scenario, Setup(adapter="v2")).errors == []


def test_the_race_is_shown_at_the_strategys_line(folder):
    status, found = report("run", "server.py", "--pool", "unsafe_pools:Peek")
    (finding,) = found["findings"]
    line = (folder / "unsafe_pools.py").read_text().splitlines()[finding["source"]["line"] - 1]
    assert (status, finding["rule"], finding["blame"]) == (1, "POOL-RACE", "adapter")
    assert line.strip() == "self.source.reset(event)"


def test_an_event_that_is_handed_out_twice():
    class Keeps(KeyedLifo):
        def acquire(self, key, queue):
            self.event = getattr(self, "event", None) or self.source.create(key)
            return self.event

    def rules(size):
        run = run_scenario(lambda sim: Lane(sim).burst(size), Setup(adapter="v2", pool=Keeps))
        return {finding.rule for finding in run.errors}

    assert "POOL-EVENT-IN-USE" in rules(2) - rules(1)


@pytest.mark.parametrize(
    ("pool", "cause"),
    [
        ("unsafe_pools:Peek", "POOL-RACE: Peek reset"),
        ("unsafe_pools:NoLock", "POOL-RACE: NoLock reset"),
        ("racy:ChecksThenActs", "(in contention, under "),
        ("racy:PopsWhatItSaw", "racy.py:17: IndexError"),
    ],
)
def test_a_race_disqualifies_whatever_the_workload(folder, pool, cause):
    (folder / "racy.py").write_text(RACY)
    assert cause in standings(data(*SMALL, "--pool", pool, status=1))[pool]["disqualified"]


def test_a_race_at_a_queues_end_is_told_beside_the_rank():
    found = standings(data(*SMALL, "--pool=burst_pools:Q8", "--pool=burst_pools:C8"))
    assert "Q8 destroyed" in found["burst_pools:Q8"]["caveat"]
    assert found["burst_pools:Q8"]["rank"]
    assert (found["burst_pools:C8"]["caveat"], found["burst_pools:C8"]["disqualified"]) == (
        None,
        None,
    )


def test_a_search_that_the_adapter_itself_fails_is_owned_up_to():
    assert "Races were not looked for" not in text(*SMALL)
    assert "Races were not looked for" in text(*SMALL, "--env=UR_L0_SINGLE_THREAD_MODE=1")


@pytest.mark.parametrize("pool", ["C256", "Q256"])
def test_a_fixed_burst_is_no_growth(pool):
    words = "three_queue_steps.py", "--adapter=v2", f"--pool=burst_pools:{pool}"
    assert report("run", *words)[1]["verdict"] == "clean"


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("strategy", [*STRATEGIES, "keyed-lifo(burst=300)"])
def test_the_built_in_strategies_have_no_race(adapter, strategy):
    for probe, schedule in probes.searched(seeds=3):
        assert measured(strategy, probe, adapter, schedule=schedule).errors == [], (probe, schedule)
