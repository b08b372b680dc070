"""A pool's last release comes after the free of all that was taken from it."""

import pytest
from finding_rig import each_twin, tells
from player_rig import Player

from adapter import UrError, UrResult
from adapter.api.handles import UsmPool
from adapter.contract.records import Role


@pytest.fixture
def rig():
    return Player()


def take(rig, pool, at=1):
    return rig.allocate(rig.buffer(64), 64, at, given=pool)


@pytest.mark.parametrize(("left", "others"), [(1, ""), (2, " and 1 more"), (4, " and 3 more")])
def test_the_oldest_block_that_is_left_is_named_and_the_rest_are_counted(rig, left, others):
    pool = rig.make(UsmPool)
    blocks = [take(rig, pool, line) for line in range(10, 11 + left)]
    rig.free(blocks[0])
    rig.do("urRetain", Role.RETAIN, pool)
    rig.do("urEarlier", Role.RELEASE, pool)
    assert rig.blames == []
    rig.do("urLast", Role.RELEASE, pool)
    tells(
        rig.machine,
        f"""
        error UR-POOL-IN-USE, blame program, about pool[0]
        urLast(pool[0]) ended pool[0] before shared[1]{others} had been freed
        [made] That memory was taken from it by urAlloc(context[0]) at app.cpp:11.
        """,
    )


@each_twin
@pytest.mark.parametrize("role", [Role.FREE, Role.ORDERED_FREE])
def test_either_kind_of_free_gives_a_block_back(rig, role, right):
    block = take(rig, pool := rig.make(UsmPool))
    if right:
        rig.do("urFree", role, rig.ur_queue(), operand=block)
    rig.release(pool)
    assert rig.blames == [("UR-POOL-IN-USE", "program")] * (not right)


def test_memory_of_another_pool_or_of_none_does_not_count(rig):
    unused = rig.make(UsmPool)
    take(rig, rig.make(UsmPool)), take(rig, None)
    rig.release(unused)
    assert rig.blames == []


def test_a_free_that_comes_too_late_is_no_second_fault(rig):
    block = take(rig, pool := rig.make(UsmPool))
    rig.release(pool)
    rig.free(block)
    assert [(found.rule, found.count) for found in rig.findings] == [("UR-POOL-IN-USE", 1)]


@each_twin
def test_a_free_that_fails_in_the_adapter_has_still_ended_the_block(rig, right):
    pool = rig.make(UsmPool)
    block = take(rig, pool)
    if right:
        rig.free(block, error=UrError(UrResult.DEVICE_LOST, "the device is lost"))
    rig.do("urLast", Role.RELEASE, pool)
    assert rig.blames == [("UR-POOL-IN-USE", "program")] * (not right)
    assert list(rig.checker.ledger.inventory.usm) == [block] * (not right)
