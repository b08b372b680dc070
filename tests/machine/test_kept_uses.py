"""Which earlier uses of an allocation are kept, which stand in for others, and which race."""

import gc
import random
import weakref

import numpy as np
import pytest

from l0sim import Intent
from l0sim.device.grids import Grid
from l0sim.device.history import History
from l0sim.device.index import Index
from l0sim.device.masks import Mask
from l0sim.device.memory import Access, Allocation, MemoryType, Pointer
from l0sim.device.ordering import Chain, Node, Order
from l0sim.device.scattered import Scattered, Use

MEMORY = Pointer(Allocation("memory", MemoryType.DEVICE, 2**30))


@pytest.fixture
def node():
    """Makes a node that follows just those that it is given, and their pasts."""
    order = Order()

    def place(*after, is_leaf=False):
        order.place(made := Node([*after], None if is_leaf else Chain(), 0, 0), after)
        return made

    return place


def write(start, end):
    return Access(MEMORY + start, end - start, True)


def read(start, end):
    return Access(MEMORY + start, end - start, False)


def dots(*offsets, writes=True):
    flags = np.isin(np.arange(offsets[0], offsets[-1] + 1), offsets)
    return Access(MEMORY + offsets[0], len(flags), writes, mask=Mask.of(flags))


def nodes_of(uses):
    return [use.node for use in uses]


def rivals(index, node, access):
    return nodes_of(index.add(Use(node, access)))


@pytest.mark.parametrize(
    ("start", "end", "left"),
    [(10, 20, []), (5, 25, []), (10, 13, range(13, 20)), (17, 20, range(10, 17)), (12, 18, None)],
)
def test_a_write_takes_over_all_or_one_end_of_a_range_that_it_follows(node, start, end, left):
    first = node()
    second = node(first)
    for byte in range(4, 26):
        index = Index()
        assert rivals(index, first, write(10, 20)) == rivals(index, second, write(start, end)) == []
        found = rivals(index, node(), read(byte, byte + 1))
        assert (first in found) == (byte in (range(10, 20) if left is None else left))
        assert (second in found) == (start <= byte < end)


def test_two_ranges_that_are_cut_down_to_the_same_keep_the_uses_of_both(node):
    index, short, long = Index(), node(), node()
    rivals(index, short, read(4, 8))
    rivals(index, long, read(0, 8))
    assert rivals(index, node(long), write(0, 4)) == []
    assert {short, long} < set(nodes_of(index.forget(0)))
    assert rivals(index, node(long), write(4, 8)) == [short]


@pytest.mark.parametrize("follows", [False, True])
def test_a_read_stands_in_for_the_last_of_its_range_only_if_it_follows_that(node, follows):
    index, other, first = Index(), node(), node()
    second = node(first) if follows else node()
    for reader in (other, first, second):
        assert rivals(index, reader, read(0, 4)) == []
    assert nodes_of(index.forget(0)) == ([other, second] if follows else [other, first, second])


@pytest.mark.parametrize("later", [read(0, 99), write(0, 99)], ids=["read", "write"])
@pytest.mark.parametrize("shape", [write, dots])
@pytest.mark.parametrize("count", [7, 9])
def test_at_most_eight_rivals_are_named(node, later, shape, count):
    index = Index()
    for n in range(count):
        assert rivals(index, node(), shape(4 * n, 4 * n + 2)) == []
    assert len(set(rivals(index, node(), later))) == min(count, 8)


@pytest.mark.parametrize("since", [0, 15, 16, 17])
@pytest.mark.parametrize("atomic", [False, True])
def test_a_repeated_read_finds_a_write_however_many_came_since(node, since, atomic):
    index, reader, writer = Index(), node(), node()
    assert rivals(index, reader, access := read(0, 4)._replace(atomic=True)) == []
    rivals(index, writer, write(3, 4)._replace(atomic=atomic))
    for n in range(since):
        rivals(index, node(), write(4 + n, 5 + n))
    for _ in range(2):
        assert rivals(index, node(reader), access) == ([] if atomic else [writer])


def test_a_sibling_of_a_clean_reader_still_races_with_that_readers_own_write(node):
    index, parent = Index(), node()
    first, second = (node(parent, is_leaf=True) for _ in range(2))
    assert rivals(index, first, write(0, 4)) == rivals(index, first, read(0, 4)) == []
    assert rivals(index, second, read(0, 4)) == [first]


@pytest.mark.parametrize("shape", [write, dots])
def test_an_index_forgets_what_was_over_by_the_horizon_and_no_more(node, shape):
    index, users = Index(), [node(), node(), node()]
    credit = index.credit
    for n, user in enumerate(users):
        user.seen_at = 5 + n
        rivals(index, user, shape(4 * n, 4 * n + 2))
    assert index.credit == credit - 3
    assert nodes_of(index.forget(5)) == users[1:]
    assert index.credit == credit + 2
    assert set(rivals(index, node(), read(0, 99))) == set(users[1:])


@pytest.mark.parametrize(("seen_at", "known_from"), [(5, None), (6, None), (5, 5), (5, 6)])
def test_a_lone_use_goes_once_both_the_host_and_the_program_knew_it_over(node, seen_at, known_from):
    history, first = History(), node()
    first.seen_at = seen_at
    if known_from:
        first.intent = Intent()
        first.intent.known_from = known_from
    assert not history.record(first, write(0, 4), 0)
    found = nodes_of(history.record(node(), write(0, 4), 5))
    assert found == ([first] if 6 in (seen_at, known_from) else [])


@pytest.mark.parametrize(
    "later",
    [read(0, 8), write(1, 9), write(0, 7), write(0, 8)._replace(atomic=True), dots(0, 7)],
    ids=["read", "moved", "shorter", "atomic", "mask"],
)
def test_in_a_line_only_the_same_shape_stands_in_for_a_use(node, later):
    for shape, is_kept in ((later, True), (write(0, 8), False)):
        history, first = History(), node()
        assert not history.record(first, write(0, 8), 0)
        assert not history.record(node(first), shape, 0)
        assert (first in nodes_of(history.record(node(), write(0, 8), 0))) == is_kept


@pytest.mark.parametrize("in_a_line", [False, True])
def test_a_long_run_keeps_few_of_the_uses_that_are_over_and_all_the_others(node, in_a_line):
    history, pending = History(), node()
    history.record(last := pending, write(0, 1), 0)
    references = []
    for step in range(1, 101):
        last = node(last) if in_a_line else node()
        last.seen_at, last.after = step + 1, []
        assert not history.record(last, write(step, step + 1), step)
        references.append(weakref.ref(last))
    gc.collect(0)
    assert sum(each() is not None for each in references) < 25
    assert nodes_of(history.record(node(), read(0, 1), 100)) == [pending]
    assert nodes_of(history.record(node(), read(100, 101), 100)) == [last]


def test_a_mask_stands_in_for_the_same_one_that_it_follows(node):
    scattered, first = Scattered(), node()
    uses = [Use(first, dots(0, 2)), Use(first, dots(1, 3)), Use(node(first), dots(0, 2))]
    for use in uses:
        scattered.add(use)
    assert scattered.forget(0) == uses[1:]


def test_masks_that_are_left_of_a_pile_are_still_found(node):
    scattered, users = Scattered(), [node()]
    users += [second := node(users[0]), node(second)]
    for n, user in enumerate(users):
        user.seen_at = 1 + n
        scattered.add(Use(user, dots(10 + n, 20 + n)))
    assert nodes_of(scattered.rivals(node(), read(0, 99))) == users[::-1]
    assert nodes_of(scattered.forget(1)) == users[1:]
    found = [nodes_of(scattered.rivals(node(), read(n, n + 1))) for n in (10, 11, 22)]
    assert found == [[], [users[1]], [users[2]]]


@pytest.mark.parametrize("seed", range(3))
def test_many_unordered_masks_give_exactly_the_rivals_that_share_a_byte(node, seed):
    rng, scattered, filed, pasts = random.Random(seed), Scattered(), {}, {}
    for _ in range(40):
        after = rng.sample([*filed], min(len(filed), rng.randrange(2)))
        user, offsets = node(*after), sorted(rng.sample(range(5, 45), 3))
        pasts[user] = set(after).union(*map(pasts.get, after))
        expected = {each for each in filed.keys() - pasts[user] if filed[each] & set(offsets)}
        assert set(nodes_of(scattered.rivals(user, dots(*offsets)))) == expected
        scattered.add(Use(user, dots(*offsets)))
        filed[user] = set(offsets)


def test_the_same_mask_of_many_unordered_nodes_is_kept_for_each(node):
    scattered, users = Scattered(), [node() for _ in range(12)]
    for user in users:
        scattered.add(Use(user, dots(0, 2, writes=False)))
    assert nodes_of(scattered.forget(0)) == users
    assert nodes_of(scattered.rivals(node(*users[:8], *users[9:]), write(0, 1))) == [users[8]]


@pytest.fixture
def calls(monkeypatch):
    """Returns a list that grows with each call of that method."""

    def count(owner, name):
        made, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *both: made.append(1) or real(*both))
        return made

    return count


def test_a_write_of_just_the_same_range_leaves_nothing_of_the_one_that_it_follows(node):
    index, first = Index(), node()
    rivals(index, first, read(4, 8))
    rivals(index, second := node(first), write(4, 8))
    assert nodes_of(index.forget(0)) == [second]


@pytest.mark.parametrize("seed", range(4))
def test_readers_behind_different_barriers_race_with_just_the_writes_that_theirs_missed(node, seed):
    rng, index, writers = random.Random(seed), Index(), [node() for _ in range(60)]
    for n, writer in enumerate(writers):
        rivals(index, writer, write(n, n + 1))
    missed = [set(rng.sample(writers, count)) for count in (0, 0, 1, 2, 3)]
    barriers = [(node(*(w for w in writers if w not in each)), each) for each in missed]
    for n in range(50):
        (barrier, its_missed), start = rng.choice(barriers), rng.randrange(10)
        found = rivals(index, node(barrier, is_leaf=True), read(start, 60 + n))
        assert set(found) == its_missed & set(writers[start:])


@pytest.mark.parametrize("barriers", [1, 3])
@pytest.mark.parametrize("ranges", [1, 100])
def test_many_readers_of_many_writes_soon_stop_looking_at_each(node, calls, barriers, ranges):
    index, writers = Index(), [node() for _ in range(100)]
    for n, writer in enumerate(writers):
        rivals(index, writer, write(n, n + 1))
    gates = [node(*writers) for _ in range(barriers)]
    readers = [node(gates[n * barriers // 100], is_leaf=True) for n in range(100)]
    questions = calls(Node, "follows")
    for n, reader in enumerate(readers):
        assert rivals(index, reader, read(0, 100 + n % ranges)) == []
    assert len(questions) < 100 * (4 + 5 * barriers)


def test_a_repeated_read_looks_only_at_the_writes_since_the_last(node, calls):
    index, last = Index(), node()
    for n in range(12):
        rivals(index, last := node(last), write(n, n + 1))
    rivals(index, last, read(0, 99))
    rivals(index, last := node(last), read(0, 99))
    rivals(index, node(), write(200, 201))
    overlaps, searches = calls(Access, "overlaps"), calls(Grid, "near")
    assert rivals(index, node(last), read(0, 99)) == []
    assert (len(overlaps), len(searches)) == (1, 0)


@pytest.mark.parametrize("second_read", [read(0, 1), read(0, 2)], ids=["same", "other"])
@pytest.mark.parametrize("joined", [False, True])
def test_two_pending_reads_outlast_any_number_of_sweeps(node, second_read, joined):
    history, readers = History(), [node(), node()]
    history.record(readers[0], read(0, 1), 0)
    history.record(readers[1], second_read, 0)
    last = node(*readers[: 1 + joined])
    for step in range(1, 60):
        last = node(last)
        last.seen_at = step + 1
        assert not history.record(last, write(9 + step, 10 + step), step)
    assert set(nodes_of(history.record(node(last), write(0, 1), 60))) == (
        set() if joined else {readers[1]}
    )


@pytest.mark.parametrize(("in_flight", "is_searched"), [(1, False), (6, False), (30, True)])
def test_a_line_with_little_in_flight_soon_needs_no_index(node, calls, in_flight, is_searched):
    history, first, second = History(), node(), node()
    for user in (first, second):
        user.seen_at = 1
        history.record(user, read(0, 1), 0)
    last, searches = second, calls(Index, "add")
    for step in range(1, 100):
        if step == 40:
            searches.clear()
        last = node(last)
        last.seen_at = step + in_flight
        assert not history.record(last, write(step, step + 1), step)
    assert bool(searches) == is_searched


@pytest.mark.parametrize("lines", [1, 3, 60])
def test_a_mask_that_misses_all_the_others_is_compared_with_few(node, calls, lines):
    scattered, lasts = Scattered(), [node() for _ in range(lines)]
    for n in range(60):
        lasts[n % lines] = user = node(lasts[n % lines])
        scattered.add(Use(user, dots(n, 100 + n)))
    overlaps = calls(Access, "overlaps")
    assert [*scattered.rivals(node(), dots(70, 80))] == []
    assert len(overlaps) == min(lines, 7)
    assert [*scattered.rivals(node(*lasts), dots(0, 80))] == []
    assert len(overlaps) <= min(lines, 7) + 1


def test_a_stray_write_among_many_that_readers_follow_is_found_by_the_next(node):
    index, writers = Index(), [node() for _ in range(60)]
    for n, writer in enumerate(writers):
        rivals(index, writer, write(n, n + 1))
    barrier = node(*writers)
    for n in range(5):
        assert rivals(index, node(barrier), read(0, 60 + n)) == []
    assert writers[5] in rivals(index, stray := node(), write(5, 6))
    assert rivals(index, node(barrier), read(0, 70)) == [stray]
    assert set(rivals(index, node(*writers[1:]), read(0, 71))) == {stray, writers[0]}


def test_a_read_that_replaces_one_does_not_inherit_what_followed_that(node):
    index, first = Index(), node()
    rivals(index, first, read(0, 4))
    assert rivals(index, writer := node(first), write(0, 4)._replace(atomic=True)) == []
    assert rivals(index, second := node(first), read(0, 4)) == [writer]
    assert rivals(index, node(writer), write(0, 4)) == [second]


@pytest.mark.parametrize("missed", [0, 1])
def test_a_nodes_own_read_does_not_hide_the_reads_of_others_from_its_write(node, missed):
    index, others = Index(), [node(), node()]
    own = node(others[1 - missed])
    for reader in (own, *others):
        rivals(index, reader, read(0, 4))
    assert rivals(index, own, write(0, 4)) == [others[missed]]


def test_rows_race_with_a_range_only_where_they_have_bytes(node):
    for start in range(3, 16):
        index, first = Index(), node()
        rivals(index, first, write(start, start + 1))
        found = rivals(index, node(), Access.of_rows(MEMORY + 4, 8, 2, 2, False))
        assert found == [first] * (start in (4, 5, 12, 13))
