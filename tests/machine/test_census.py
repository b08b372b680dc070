"""The census keeps every peak, and who made it, in a bounded number of samples."""

import random
from collections import Counter
from types import SimpleNamespace

import pytest

from l0sim import Call, Census, Measure
from l0sim.device.census import MAX_SAMPLES

THINGS = Measure("driver", "thing", "bytes")


@pytest.mark.parametrize("seed", range(40))
def test_it_agrees_with_a_record_of_every_change(seed):
    chance, clock = random.Random(seed), SimpleNamespace(now_ns=0)
    census, alive, record = Census(clock), [], []
    for _ in range(chance.choice([1, 30, 600])):
        clock.now_ns += chance.choice([0, 1, 7, 40, 10 ** chance.randrange(seed % 7 + 1)])
        if alive and chance.random() < 0.48:
            size, call = alive.pop(chance.randrange(len(alive)))
            census.note(THINGS, -size, call)
        else:
            alive.append((chance.randint(1, 9), Call("make", None, ("a.py", chance.randrange(5)))))
            census.note(THINGS, *alive[-1])
        record.append((clock.now_ns, sum(size for size, _ in alive), list(alive)))
        if chance.random() < 0.01:
            census.gauges()  # As a checkpoint does.
    clock.now_ns += chance.choice([0, 5000])
    gauge = census.gauges()[THINGS]

    at_ns, peak, then = max(record, key=lambda each: each[1])
    makers = Counter()
    for size, call in then:
        makers["make", call.where] += size
    assert (gauge.peak, gauge.peak_at_ns, gauge.makers_of_the_peak) == (peak, at_ns, makers)
    assert len(gauge.highs) == clock.now_ns // gauge.step_ns + 1 <= MAX_SAMPLES
    for number, high in enumerate(gauge.highs):
        start = number * gauge.step_ns
        before = [0, *(level for ns, level, _ in record if ns < start)][-1]
        within = (level for ns, level, _ in record if start <= ns < start + gauge.step_ns)
        assert high == max([before, *within])


def test_makers_that_come_and_go_are_forgotten():
    census = Census(SimpleNamespace(now_ns=0))
    for line in range(1000):
        call = Call("make", None, ("app.log", line))
        census.note(THINGS, 1, call)
        census.note(THINGS, -1, call)
    gauge = census.gauges()[THINGS]
    assert (gauge.by_maker, len(gauge.at_the_peak)) == ({}, 1)
