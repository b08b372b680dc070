"""The copies of host USM that the CPU does inside the append, and that order nothing."""

import pytest
from ze_rig import MS, NOT_READY, SUCCESS, Rig

from l0sim import KernelCode

KIB = 1024
SLOW = KernelCode("slow", duration_ns=MS)


def is_done_at_once(rig, commands, size=64, *, back=False, wait=(), signal=None, memory=None):
    on_host, memory = rig.ze.mem_alloc_host(rig.context, size), memory or rig.device_buffer(size)
    signal = signal or rig.event()
    rig.copy(commands, *((on_host, memory) if back else (memory, on_host)), signal, wait, size)
    return signal.flag.is_set


@pytest.mark.parametrize(
    ("device", "back", "limit"),
    [
        ("pvc", False, 50 * KIB),
        ("pvc", True, 128),
        ("dg2", False, 50 * KIB),
        ("dg2", True, 128),
        ("bmg", False, 64 * KIB),
        ("bmg", True, 4 * KIB),
        ("lnl", False, 0),
        ("lnl", True, 0),
    ],
)
def test_each_device_has_its_limits(device, back, limit):
    rig = Rig(device=device)
    assert not limit or is_done_at_once(rig, rig.immediate(), limit, back=back)
    assert not is_done_at_once(rig, rig.immediate(), limit + 1, back=back)


def test_the_memory_must_be_on_one_tile_of_the_lists_card():
    rig = Rig(device="pvc:2")
    assert not is_done_at_once(rig, rig.immediate(device=rig.devices[1]))
    assert not is_done_at_once(rig, rig.immediate(), memory=rig.buffer())
    rig = Rig(device="pvc-1550-composite")
    assert is_done_at_once(rig, rig.immediate(), memory=rig.device_buffer(127 * KIB))
    assert not is_done_at_once(rig, rig.immediate(), memory=rig.device_buffer(128 * KIB))


def test_the_host_must_know_that_its_waits_are_over():
    rig = Rig()
    filled, copied = rig.events(2)
    rig.fill(rig.immediate(), rig.buffer(), signal=filled)
    rig.host.sleep(MS)
    assert not is_done_at_once(rig, rig.immediate(), wait=[filled])
    assert rig.ze.event_query_status(filled) is SUCCESS
    assert is_done_at_once(rig, rig.immediate(), wait=[filled], signal=copied)
    assert is_done_at_once(rig, rig.immediate(), wait=[copied])


def test_a_barrier_ends_them_until_pageable_memory_is_copied():
    rig = Rig()
    commands = rig.immediate()
    rig.ze.command_list_append_barrier(commands)
    rig.ze.command_list_host_synchronize(commands)
    assert not is_done_at_once(rig, commands)
    rig.copy(commands, rig.device_buffer(), rig.host.malloc(64))
    assert is_done_at_once(rig, commands)


@pytest.mark.parametrize(("device", "is_dropped"), [("pvc", True), ("dg2", False)])
def test_so_does_a_wait_that_the_driver_cannot_drop(device, is_dropped):
    rig = Rig(device=device)
    commands, event = rig.immediate(), rig.event()
    rig.ze.event_host_signal(event)
    rig.ze.command_list_append_wait_on_events(commands, [event])
    rig.ze.command_list_host_synchronize(commands)
    assert is_done_at_once(rig, commands) == is_dropped


@pytest.mark.parametrize("checks", [False, True])
@pytest.mark.parametrize("is_foreign", [False, True])
def test_an_in_order_list_drops_a_barrier_on_its_own_events(checks, is_foreign):
    rig = Rig(checks=checks)
    commands, filled = rig.immediate(in_order=True), rig.counter()
    rig.fill(rig.immediate(in_order=True) if is_foreign else commands, rig.buffer(), signal=filled)
    rig.ze.command_list_append_barrier(commands, rig.counter(), [filled])
    rig.ze.command_list_host_synchronize(commands)
    assert is_done_at_once(rig, commands) != is_foreign


@pytest.mark.parametrize("in_order", [False, True])
def test_only_on_an_in_order_list_does_the_append_wait_for_earlier_work(in_order):
    rig = Rig()
    commands = rig.immediate(in_order=in_order)
    rig.launch(commands, SLOW)
    assert is_done_at_once(rig, commands)
    assert (rig.host.now_ns > MS) == in_order


@pytest.mark.parametrize("in_order", [False, True])
def test_behind_a_command_that_waits_the_engine_copies(in_order):
    rig = Rig()
    commands, (gate, copied) = rig.immediate(in_order=in_order), rig.events(2)
    rig.launch(commands, SLOW, wait=[gate])
    assert not is_done_at_once(rig, commands, signal=copied)
    assert rig.ze.event_host_synchronize(copied, 5 * MS) is NOT_READY
    rig.ze.event_host_signal(gate)
    assert rig.ze.event_host_synchronize(copied) is SUCCESS


def test_a_program_that_relies_on_one_is_still_wrong(rig, twin, schedule):
    commands, memory = rig.immediate(in_order=True), rig.device_buffer()
    on_host = rig.ze.mem_alloc_host(rig.context, 64)
    rig.fill(commands, memory, 7)
    rig.copy(commands, on_host, memory)
    if twin.right:
        rig.ze.command_list_host_synchronize(commands)
    value = rig.value(on_host)
    assert value == {"timed": 7, "lazy": 7 * twin.right}.get(schedule, value)
    twin.expect("ZE-MEM-RACE", *["leave such a copy to the CPU"] * (schedule == "timed"))
