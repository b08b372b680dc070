"""The layers of a large clock: what they answer, when they merge, and what they share."""

import pytest

from l0sim.device.clocks import LARGE, Chain, Layers, beyond, extended, unseen_in


def ranks(count, rank=1):
    return {Chain(): rank for _ in range(count)}


def test_an_upper_layer_overrides_and_a_missing_chain_has_the_default():
    new, old = Chain(), Chain()
    clock = Layers([{new: 5}, {new: 2, old: 3}])
    assert [clock.get(chain, -1) for chain in (new, old, Chain())] == [5, 3, -1]


def test_layers_are_longer_than_any_plain_clock_and_compare_by_their_base():
    small, large = Layers([ranks(1)]), Layers([ranks(1), ranks(3), ranks(9)])
    assert LARGE < len(small) == len(large) - 8


def test_only_entries_that_are_ahead_are_beyond():
    ahead, level, behind, missing = (Chain() for _ in range(4))
    ours, theirs = {ahead: 3, level: 2, behind: 1, missing: 1}, {ahead: 2, level: 2, behind: 2}
    assert [*beyond(ours, theirs)] == [(ahead, 3), (missing, 1)]
    assert [*beyond(Layers([ours]), Layers([theirs]))] == [(ahead, 3), (missing, 1)]


def test_a_layer_that_both_have_is_not_gone_through():
    class Sealed(dict):
        def items(self):
            pytest.fail("a shared layer was read")

    base, top = Sealed(ranks(9)), ranks(1)
    assert dict(beyond(Layers([top, base]), Layers([ranks(1), base]))) == top


def test_the_highest_of_the_news_of_a_chain_counts():
    chain, other = Chain(), Chain()
    news = [(chain, 2), (chain, 4), (chain, 3), (other, 1)]
    assert extended({chain: 1}, news, 0) == {chain: 4, other: 1}


@pytest.mark.parametrize(("count", "sizes"), [(29, [29, 60]), (30, [90])])
def test_news_merge_with_a_layer_once_they_are_half_its_size(count, sizes):
    base = ranks(60)
    clock = extended(base, ranks(count).items(), 0)
    assert [*map(len, clock.layers)] == sizes
    assert (clock.layers[-1] is base, len(base)) == (count == 29, 60)


def test_merging_goes_on_from_the_top_down():
    clock = extended(Layers([ranks(2), ranks(6), ranks(60)]), ranks(1).items(), 0)
    assert [*map(len, clock.layers)] == [9, 60]


@pytest.mark.parametrize(("count", "kind"), [(LARGE, dict), (LARGE + 1, Layers)])
def test_a_clock_that_is_merged_whole_is_plain_unless_it_is_still_large(count, kind):
    dead = ranks(20)
    for chain in dead:
        chain.seen_rank, chain.seen_at = 1, 7
    assert type(extended(dead, ranks(count).items(), 7)) is kind


@pytest.mark.parametrize(("rank", "epoch", "is_kept"), [(3, 7, False), (4, 7, True), (3, 6, True)])
def test_an_entry_goes_only_if_the_epoch_speaks_for_all_of_it(rank, epoch, is_kept):
    chain = Chain()
    chain.seen_rank, chain.seen_at = 3, 7
    assert unseen_in({chain: rank}, epoch) == ({chain: rank} if is_kept else {})
