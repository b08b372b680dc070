"""What the clocks of happens-before keep, and what they say of a node that has no place yet."""

import random
from types import SimpleNamespace

import pytest

from l0sim.device.clocks import Layers
from l0sim.device.ordering import Chain, Node, Order

LISTS = 20


def placed(order, after=()):
    node = Node(list(after), Chain(), order.step, order.step)
    order.place(node, node.after)
    return node


@pytest.mark.parametrize("seen", [False, True])
def test_a_clock_drops_the_lists_that_the_host_had_seen(seen):
    order = Order()
    firsts = [placed(order) for _ in range(LISTS)]
    joined = placed(order, firsts)
    for node in firsts if seen else ():
        order.see(node)
    last = placed(order, [joined, placed(order)])
    assert len(last.clock) == (3 if seen else LISTS + 3)
    assert all(last.follows(node) for node in firsts)


@pytest.mark.parametrize("has_a_place", [False, True])
def test_nothing_follows_a_node_that_has_no_place_yet(has_a_place):
    order = Order()
    earlier = placed(order) if has_a_place else Node([], Chain(), 0, 0)
    later = placed(order, [earlier] if has_a_place else [])
    assert later.follows(earlier) == has_a_place


@pytest.mark.parametrize("seed", range(4))
def test_large_clocks_agree_with_a_search_of_the_links(seed):
    rng, order, chains = random.Random(seed), Order(), [Chain() for _ in range(200)]
    last, nodes, before, seen = {}, [], {}, set()
    for _ in range(600):
        chain, step = rng.choice(chains), order.advance()
        after = [*filter(None, [last.get(chain)]), *rng.sample(nodes[-30:], min(len(nodes), 2))]
        node = last[chain] = Node([each for each in after if not each.seen], chain, step, step)
        order.place(node, node.after)
        before[node] = seen.union(after, *map(before.get, after))
        assert {each for each in nodes if node.follows(each)} == before[node]
        other = rng.choice(nodes[-5:] or [node])
        assert before[other] <= before[node] or not node.follows_past_of(other)
        nodes.append(node)
        if seed % 2 and rng.random() < 0.01:
            order.see(waited := rng.choice(nodes))
            seen |= {waited, *before[waited]}
    assert any(isinstance(node.clock, Layers) for node in nodes)


@pytest.mark.parametrize("was_asked_for", [False, True])
def test_a_node_is_safe_after_the_past_of_another_only_if_the_program_asked_for_that(was_asked_for):
    order = Order()
    other = placed(order, [placed(order)])
    one = placed(order, [other])
    one.intent = SimpleNamespace(follows_past_of=lambda _: was_asked_for)
    other.intent = SimpleNamespace()
    assert one.is_safe_after_past_of(other) is was_asked_for
