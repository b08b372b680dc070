"""Whose duty it is that a block be idle when it is freed, and frees of what is no block."""

import contract_rig
import pytest
from ur_rig import BATCHED, OUT_OF_ORDER, SIZE, Rig, clean, each_adapter, each_kind, refused

pytestmark = each_adapter


def told(sim):
    return [(finding.rule, finding.blame) for finding in sim.machine.findings]


@each_kind
def test_ur_has_a_free_wait(adapter, kind):
    with clean(adapter) as sim:
        sim.fill(sim.queue(kind), block := sim.usm("device", SIZE))
        sim.ur.usm_free(sim.context, block)


@each_kind
@pytest.mark.parametrize("waits", [False, True])
def test_sycl_has_the_program_wait(adapter, kind, waits):
    sim = Rig(adapter)
    sim.machine.blocks.under_sycl = True
    sim.machine.blocks.listen()
    sim.fill(queue := sim.queue(kind), block := sim.usm("device", SIZE))
    if waits:
        sim.ur.queue_finish(queue)
    sim.ur.usm_free(sim.context, block)
    sim.finish()
    assert told(sim) == [("USM-FREE-IN-USE", "program")] * (not waits)


def test_a_wait_that_the_adapter_lost_is_not_held_against_the_program(adapter):
    sim = contract_rig.Rig(adapter)
    sim.machine.blocks.under_sycl = True
    sim.machine.blocks.listen()
    filled = sim.fill(sim.queue(), block := sim.usm("device", SIZE), event=True)
    with sim.impatient():
        sim.ur.event_wait([filled])
    sim.ur.usm_free(sim.context, block)
    assert told(sim) == [("UR-WAIT-RETURNED-EARLY", "adapter"), ("USM-FREE-IN-USE", "adapter")]


@pytest.mark.parametrize("kind", [0, BATCHED])
def test_a_use_after_the_free_is_one_error(adapter, kind):
    with clean(adapter, finds=["USM-USE-AFTER-FREE"]) as sim:
        sim.ur.usm_free(sim.context, block := sim.usm("device", SIZE))
        sim.fill(sim.queue(kind), block)
    assert told(sim) == [("USM-USE-AFTER-FREE", "program")]


def test_the_host_uses_a_freed_block(adapter):
    with clean(adapter, finds=["USM-USE-AFTER-FREE"]) as sim:
        sim.ur.usm_free(sim.context, block := sim.usm("host", SIZE))
        sim.host.write(block, b"x")


def test_a_command_buffer_outlives_its_block(adapter):
    with clean(adapter, finds=["USM-USE-AFTER-FREE"]) as sim:
        ur, block = sim.ur, sim.usm("device", SIZE)
        commands = ur.command_buffer_create_exp(sim.context, sim.device)
        ur.command_buffer_append_usm_fill_exp(commands, block, b"x", SIZE)
        ur.command_buffer_finalize_exp(commands)
        ur.usm_free(sim.context, block)
        ur.enqueue_command_buffer_exp(queue := sim.queue(), commands)
        ur.queue_finish(queue)
        ur.command_buffer_release_exp(commands)


def test_a_second_free_names_the_first(adapter):
    with clean(adapter, finds=["USM-DOUBLE-FREE"]) as sim:
        sim.ur.usm_free(sim.context, block := sim.usm("host", SIZE))
        with refused("INVALID_MEM_OBJECT"):
            sim.ur.usm_free(sim.context, block)
    (finding,) = sim.machine.findings
    first = next(side for side in finding.sides if side.role == "freed")
    assert finding.source.line == first.call.location.line + 2


def test_pageable_memory_is_no_block(adapter):
    with clean(adapter, finds=["USM-INVALID-FREE"]) as sim, refused("INVALID_MEM_OBJECT"):
        sim.ur.usm_free(sim.context, sim.host.malloc(SIZE))


@pytest.mark.parametrize("follows", [False, True])
def test_an_ordered_free_follows_its_users_on_the_queue(adapter, follows):
    sim = Rig(adapter)
    queue, block = sim.queue(OUT_OF_ORDER), sim.usm("device", SIZE)
    filled = sim.fill(queue, block, event=True)
    sim.ur.enqueue_usm_free_exp(queue, block, wait=[filled] * follows)
    sim.settle(filled)
    sim.finish()
    assert told(sim) == [("USM-FREE-IN-USE", "program")] * (not follows)


def test_a_block_is_gone_after_its_ordered_free(adapter):
    with clean(adapter, finds=["USM-USE-AFTER-FREE"]) as sim:
        queue = sim.queue()
        block, _ = sim.ur.enqueue_usm_device_alloc_exp(queue, SIZE)
        sim.ur.enqueue_usm_free_exp(queue, block)
        sim.fill(queue, block)
        sim.ur.queue_finish(queue)
