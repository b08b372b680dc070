"""What the clocks of happens-before keep, and what they say of a node that has no place yet."""

import pytest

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
