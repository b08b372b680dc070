"""A finding keeps the native code under which it arose, or under which its object was made."""

import pytest
from layer_rig import Frames
from ze_rig import Rig, hangs

from l0sim import Holdings


@pytest.fixture
def rig():
    return Rig()


def enter_native_code(rig):
    rig.host.current_thread.within = stack = Frames(None)
    return stack


def test_a_parent_is_told_where_it_was_destroyed_and_its_child_where_it_was_made(rig):
    made = enter_native_code(rig)
    event = rig.event()
    destroyed = enter_native_code(rig)
    rig.ze.event_pool_destroy(event.pool)
    finding = rig.found("ZE-POOL-DESTROY-LIVE")
    assert (finding.within, finding.sides[0].within) == (destroyed, made)


def test_a_hang_is_told_where_its_thread_waits(rig):
    event = rig.event()
    waits = enter_native_code(rig)
    hangs(rig.ze.event_host_synchronize, event)
    assert rig.found("ZE-EVENT-NEVER-SIGNALLED").within is waits


def test_growth_is_told_where_the_first_object_too_many_was_made(rig):
    rig.act_as_an_adapter(Holdings())
    stacks = []
    for _ in range(130):
        stacks.append(enter_native_code(rig))
        rig.queue()
    assert rig.found("ZE-GROWTH").within is stacks[128]
