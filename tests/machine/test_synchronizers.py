"""What atomics and watched locks do, what they cost, and what they tell the hooks."""

import weakref

import pytest
from ze_rig import pvc_with

from l0sim.core.schedule import Schedule
from l0sim.core.scheduler import Scheduler
from l0sim.device.hooks import Hooks
from l0sim.device.synchronizers import Atomic, WatchedLock

ATOMIC, LOCK, HANDOFF = 10, 7, 100
COSTS = pvc_with("costs", atomic_ns=ATOMIC, lock_ns=LOCK, lock_handoff_ns=HANDOFF).costs


class Bench:
    def __init__(self, value=5):
        self.scheduler, hooks = Scheduler(Schedule()), Hooks()
        self.told, self.times = [], []
        hooks.observed.append(lambda what: self.told.append(("observed", what)))
        hooks.published.append(lambda what: self.told.append(("published", what)))
        hooks.held_up.append(lambda *time: self.times.append(time))
        self.atomic = Atomic(self.scheduler, "count", COSTS, hooks, value)
        self.lock = WatchedLock(self.scheduler, "mutex", COSTS, hooks)

    def sleep(self, ns):
        self.scheduler.block(self, self.scheduler.now_ns + ns)

    def run(self, *bodies):
        """Run each on a thread of its own, and return what they return."""
        threads = [self.scheduler.spawn(body, None) for body in bodies]
        self.sleep(10_000)
        assert all(thread.finished for thread in threads)
        return [thread.result for thread in threads]


@pytest.mark.parametrize(
    ("operation", "arguments", "result", "value", "cost", "told"),
    [
        ("load", (), 5, 5, 1, ["observed"]),
        ("store", (8,), None, 8, 1, ["published"]),
        ("exchange", (8,), 5, 8, ATOMIC, ["observed", "published"]),
        ("add", (3,), 5, 8, ATOMIC, ["observed", "published"]),
        ("compare_exchange", (5, 8), True, 8, ATOMIC, ["observed", "published"]),
        ("compare_exchange", (4, 8), False, 5, ATOMIC, ["observed"]),
    ],
)
def test_a_read_acquires_and_a_write_releases(operation, arguments, result, value, cost, told):
    bench = Bench()
    assert getattr(bench.atomic, operation)(*arguments) == result
    assert bench.told == [(each, bench.atomic) for each in told]
    assert bench.times == [("count", 0, cost, False)]
    assert (bench.atomic.load(), repr(bench.atomic)) == (value, "count")


@pytest.mark.parametrize(
    ("held", "expected", "matches"),
    [(same := [], same, True), ([], [], False), (10**30, int("1" + "0" * 30), True)],
    ids=["the same object", "an equal object", "an equal number"],
)
def test_a_comparison_is_by_identity_except_of_whole_numbers(held, expected, matches):
    atomic = Bench(held).atomic
    assert atomic.compare_exchange(expected, "new") is matches
    assert atomic.load() == ("new" if matches else held)


@pytest.mark.parametrize(("delay", "contends"), [(ATOMIC - 1, True), (ATOMIC, False)])
def test_a_thread_pays_for_a_handoff_only_while_another_is_changing_it(delay, contends):
    bench = Bench()

    def late():
        bench.sleep(delay)
        return bench.atomic.add(1)

    assert bench.run(lambda: bench.atomic.add(1), late) == [5, 6]
    end = delay + ATOMIC + HANDOFF * contends
    assert bench.times == [("count", 0, ATOMIC, False), ("count", delay, end, contends)]


def test_an_operation_acts_once_its_time_is_spent():
    bench = Bench()
    assert bench.run(lambda: bench.atomic.add(1), lambda: bench.atomic.store(20)) == [20, None]
    assert bench.atomic.load() == 21


def test_a_lock_observes_when_it_is_taken_and_publishes_when_it_is_released():
    bench = Bench()
    with bench.lock as taken:
        assert (taken, bench.told) == (True, [("observed", bench.lock)])
    assert (bench.lock.holder, bench.told[1:]) == (None, [("published", bench.lock)])
    assert bench.times == [("mutex", 0, LOCK, False)]
    assert weakref.ref(bench.lock)() is bench.lock


@pytest.mark.parametrize("blocks", [False, True])
def test_a_held_lock_is_waited_for_or_else_tells_nothing(blocks):
    bench = Bench()

    def holder():
        with bench.lock:
            bench.sleep(1000)

    def rival():
        bench.sleep(50)
        return bench.lock.acquire() if blocks else bench.lock.acquire(False)

    assert bench.run(holder, rival) == [None, blocks]
    end = LOCK + 1000 + HANDOFF if blocks else 50 + LOCK
    assert bench.times[1:] == [("mutex", 50, end, blocks)]
    assert [what for what, _ in bench.told] == ["observed", "published"] + ["observed"] * blocks
