"""A pool is held like any handle, and outlives its memory."""

import pytest
from extension_rig import pool
from finding_rig import each_twin
from log_rig import NULL, STACK, Log, at, replay_text, rules_of
from ur_rig import SIZE, clean, each_adapter, refused

from l0lab import Setup, run_scenario


@each_adapter
@each_twin
def test_memory_is_freed_before_its_pool(adapter, right):
    run = run_scenario(pool(right), Setup(adapter=adapter))
    assert rules_of(run) == ([] if right else ["UR-POOL-IN-USE", "UR-LEAK"])


def test_a_pool_leaks_and_goes_stale():
    with clean("v2", finds=["UR-USE-AFTER-RELEASE", "UR-LEAK"]) as rig:
        gone, _ = (rig.ur.usm_pool_create(rig.context) for _ in range(2))
        rig.ur.usm_pool_release(gone)
        with refused("INVALID_NULL_HANDLE"):
            rig.ur.usm_host_alloc(rig.context, SIZE, pool=gone)
        with pytest.raises(TypeError, match="wants a UR"):
            rig.ur.usm_host_alloc(rig.context, SIZE, pool=rig.context)


@each_twin
def test_in_a_log(tmp_path, right):
    log = Log()
    own = log.make("USMPoolCreate", "ppPool", hContext=log.context, pPoolDesc=STACK)
    memory = log.make("USMHostAlloc", "ppMem", hContext=log.context, pool=own, size=SIZE)
    if right:
        log.call("USMFree", hContext=log.context, pMem=memory)
    log.call("USMPoolRelease", pPool=own)
    line = len(log.lines)
    run = replay_text(tmp_path, log.end())
    assert rules_of(run) == ([] if right else ["UR-POOL-IN-USE", "UR-LEAK"])
    assert right or run.findings[0].locations == [f"app.log:{line}"]


def test_the_default_pool_may_lie_where_a_destroyed_one_was(tmp_path):
    log = Log()
    queue, where = log.queue(), {"hContext": log.context, "hDevice": log.device}
    address = log.make("USMPoolCreateExp", "pPool", **where, pPoolDesc=STACK)
    log.call("USMPoolDestroyExp", **where, hPool=address)
    log.call("USMPoolGetDefaultDevicePoolExp", **where, pPool=at(address))
    wanted, memory = {"pPool": address, "size": SIZE, "pProperties": NULL}, log.address()
    log.enqueue("USMDeviceAllocExp", queue, tail={"ppMem": at(memory)}, **wanted)
    log.enqueue("USMFreeExp", queue, pPool=address, pMem=memory)
    run = replay_text(tmp_path, log.end(), adapter="v2")
    assert (run.verdict, rules_of(run)) == ("clean", [])
