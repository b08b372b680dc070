"""Ranges, rows and masks in one allocation's history, against plain sets of bytes."""

import random

import numpy as np
import pytest

from l0sim.device.grids import Area, Grid
from l0sim.device.history import History
from l0sim.device.masks import Mask
from l0sim.device.memory import Access, Allocation, MemoryType, Pointer
from l0sim.device.ordering import Chain, Node, Order

MEMORY = Pointer(Allocation("memory", MemoryType.DEVICE, 2**30))


def masked(units, writes, grain=1):
    flags = np.zeros(max(units) + 1, np.bool_)
    flags[units] = True
    flags = flags[min(units) :]
    start = MEMORY + min(units) * grain
    return Access(start, len(flags) * grain, writes, mask=Mask.of(flags, grain))


def random_access(rng, room):
    """Return it with its bytes, which are worked out apart from it."""
    start, writes, shape = rng.randrange(room), rng.random() < 0.4, rng.randrange(3)
    if shape == 0:
        size = rng.choice([1, 4, 9, 40])
        access, touched = Access(MEMORY + start, size, writes), range(start, start + size)
    elif shape == 1:
        pitch, width, height = rng.choice([7, 16]), rng.randint(1, 5), rng.randint(1, 5)
        access = Access.of_rows(MEMORY + start, pitch, width, height, writes)
        touched = [start + row * pitch + n for row in range(height) for n in range(width)]
    else:
        grain = rng.choice([1, 4])
        units = rng.sample(range(start // grain, start // grain + 30), 3)
        access = masked(units, writes, grain)
        touched = [unit * grain + n for unit in units for n in range(grain)]
    return access._replace(atomic=rng.random() < 0.2), set(touched)


def test_shared_bytes_agree_with_sets():
    rng = random.Random(0)
    for _ in range(2000):
        (a, ours), (b, theirs) = random_access(rng, 30), random_access(rng, 30)
        assert a.overlaps(b) == bool(ours & theirs)
        if ours & theirs:
            assert a.shared_with(b) == (min(ours & theirs), len(ours & theirs))


class Queues:
    def __init__(self):
        self.order, self.chains, self.last = Order(), {}, {}

    def add(self, queue, *others):
        after = [self.last[each] for each in (queue, *others) if each in self.last]
        node = self.last[queue] = Node(after, self.chains.setdefault(queue, Chain()), 0, 0)
        self.order.place(node, after)
        return node


@pytest.mark.parametrize("queue_count", [2, 40])
def test_the_first_race_is_found_as_it_happens_and_no_rival_is_false(queue_count):
    lengths = []
    for seed in range(150):
        rng, queues, history, before, uses = random.Random(seed), Queues(), History(), {}, []
        for _ in range(200):
            waits = [rng.randrange(queue_count) for _ in range(rng.random() < 0.3)]
            node = queues.add(rng.randrange(queue_count), *waits)
            before[node] = set(node.after).union(*map(before.get, node.after))
            while True:
                access, touched = random_access(rng, 400)
                rivals = {
                    other
                    for other, its, its_bytes in uses
                    if other not in before[node] and touched & its_bytes
                    if (access.writes or its.writes) and not (access.atomic and its.atomic)
                }
                if not rivals or rng.random() < 0.02:
                    break
            found = {use.node for use in history.record(node, access, 0)}
            assert found <= rivals
            assert bool(found) == bool(rivals)
            if rivals:
                break
            uses.append((node, access, touched))
        lengths.append(len(uses))
    assert 30 < sum(lengths) / len(lengths) < 190


def test_one_access_may_have_several_rivals():
    queues, history = Queues(), History()
    readers = [queues.add(n) for n in range(3)]
    shapes = Access(MEMORY, 4, False), Access(MEMORY + 8, 12, False, 8, 4), masked([1, 9], False)
    for reader, shape in zip(readers, shapes, strict=True):
        history.record(reader, shape, 0)
    rivals = history.record(queues.add(3), Access(MEMORY, 64, True), 0)
    assert {use.node for use in rivals} == set(readers)


COUNT = 500
SHAPES = {
    "columns": lambda n: [Access.of_rows(MEMORY + 4 * n, 4 * COUNT, 4, 50, True)],
    "masks": lambda n: [masked([n, 3 * COUNT - n, 4 * COUNT + n], True)],
    "prefix": lambda n: [Access(MEMORY, 4 * n + 4, False), Access(MEMORY + 4 * n + 4, 4, True)],
}


@pytest.mark.parametrize(
    ("shape", "queue_count"),
    [("prefix", 1), *((shape, n) for shape in ("columns", "masks") for n in (1, 2, COUNT))],
)
def test_the_work_is_linear_in_the_launches_in_flight(shape, queue_count, monkeypatch):
    steps = []
    for owner, name in (Node, "follows"), (Access, "overlaps"):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *both, real=real: steps.append(1) or real(*both))
    queues, history = Queues(), History()
    for n in range(COUNT):
        node = queues.add(n % queue_count)
        assert not any(history.record(node, access, 0) for access in SHAPES[shape](n))
    assert len(steps) < 60 * COUNT


def test_a_grid_finds_all_that_share_a_byte_whatever_their_pitches():
    rng, grid, filed = random.Random(0), Grid(), {}
    for _ in range(1500):
        pitch, height = rng.choice([16, 32, 48, 50, rng.randint(9, 90)]), rng.choice([1, 2, 9, 40])
        access = Access.of_rows(MEMORY + rng.randrange(900), pitch, rng.randint(1, 8), height, True)
        area = Area.of(access if rng.random() < 0.8 else (access := access._replace(pitch=0)))
        found = [*grid.near(area)]
        assert len(found) == len(set(found))
        assert {each for each in filed if filed[each].overlaps(access)} <= set(found) <= set(filed)
        if area not in filed:
            grid.add(area)
            filed[area] = access
        if len(filed) > 60:
            grid.remove(gone := rng.choice([*filed]))
            del filed[gone]


@pytest.mark.parametrize("stray", [None, *range(0, 200, 23)])
def test_a_phase_that_follows_all_but_one_write_of_the_last_races_with_that_one(stray):
    queues, history = Queues(), History()
    writers = [queues.add(n) for n in range(200)]
    for n, writer in enumerate(writers):
        assert not history.record(writer, Access(MEMORY + n, 1, True), 0)
    queues.add("barrier", *range(200))
    for n in range(20):
        reader = queues.add(("early", n), "barrier")
        assert not history.record(reader, Access(MEMORY, 200 - n, False), 0)
    assert any(site.is_settled for site in history._index._sites.values())
    queues.add("leaky barrier", *(n for n in range(200) if n != stray))
    for n in range(20):
        reader = queues.add(("late", n), "leaky barrier")
        rivals = history.record(reader, Access(MEMORY, 200 + n, False), 0)
        assert [use.node for use in rivals] == ([] if stray is None else [writers[stray]])
