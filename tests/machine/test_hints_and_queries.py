"""Memory hints, free policies, peer access, and what a list or a queue says of itself."""

import attrs
import pytest
from ze_rig import LINK_COPY, SIZE, Rig, refused

from l0sim import CommandQueueFlag, FreePolicy, MemoryAdvice, ZeResult, load_profile

HINTS = {
    "prefetch": lambda rig, commands, *span: rig.ze.command_list_append_memory_prefetch(
        commands, *span
    ),
    "advice": lambda rig, commands, *span: rig.ze.command_list_append_mem_advise(
        commands, rig.device, *span, MemoryAdvice.BIAS_CACHED
    ),
}


@pytest.mark.parametrize("hint", HINTS)
def test_a_hint_races_with_nothing_but_must_be_in_bounds(rig, twin, hint):
    commands, buffer = rig.immediate(), rig.buffer()
    HINTS[hint](rig, commands, buffer, SIZE if twin.right else SIZE + 1)
    rig.host.write(buffer, bytes([4]) * SIZE)
    rig.ze.command_list_host_synchronize(commands)
    assert rig.value(buffer) == 4
    twin.expect("ZE-MEM-ACCESS", "touches 65 bytes", hint)


def test_a_blocking_free_waits_for_the_users(rig, twin):
    commands, source, result = rig.immediate(in_order=True), rig.device_buffer(), rig.buffer()
    rig.fill(commands, source, 7)
    rig.copy(commands, result, source)
    rig.ze.mem_free_ext(rig.context, source, FreePolicy.BLOCKING if twin.right else 0)
    if twin.right:
        assert rig.value(result) == 7
    twin.expect("ZE-MEM-FREE-IN-USE", "zeMemFreeExt freed device_mem[0]")


def test_a_deferred_free_keeps_the_room_until_the_users_end(clean):
    ze, gate, result, commands = clean.ze, clean.event(), clean.buffer(), clean.immediate()
    source = clean.device_buffer()
    clean.fill(commands, source, 7, wait=[gate])
    ze.command_list_append_barrier(commands)
    clean.copy(commands, result, source)
    ze.mem_free_ext(clean.context, source, FreePolicy.DEFER)
    assert clean.device.allocated_bytes == SIZE
    ze.event_host_signal(gate)
    ze.command_list_host_synchronize(commands)
    assert (clean.value(result), clean.device.allocated_bytes) == (7, 0)


def test_memory_is_gone_after_a_deferred_free(rig):
    buffer, free = rig.buffer(), rig.ze.mem_free_ext
    free(rig.context, buffer, FreePolicy.DEFER)
    refused(ZeResult.INVALID_ARGUMENT, free, rig.context, buffer, FreePolicy.DEFER)
    rig.found("ZE-MEM-FREE-UNKNOWN")


@pytest.mark.parametrize("granted", [False, True])
def test_peer_access_follows_the_profile(granted):
    profile = load_profile("pvc-1550-composite:2")
    rig = Rig(device=profile if granted else attrs.evolve(profile, peer_access=False))
    assert rig.ze.device_can_access_peer(*rig.devices) is granted
    assert rig.ze.device_can_access_peer(*rig.device.sub_devices) is True


def test_lists_and_queues_say_how_they_were_made():
    rig = Rig(device="pvc:2")
    ze, queue, regular = rig.ze, rig.queue(LINK_COPY, 5), rig.regular(LINK_COPY)
    commands = rig.immediate(LINK_COPY, 3, in_order=True, device=rig.devices[1])
    assert (ze.command_queue_get_ordinal(queue), ze.command_queue_get_index(queue)) == (2, 5)
    assert [ze.command_list_is_immediate(c) for c in (regular, commands)] == [False, True]
    assert [ze.command_list_get_ordinal(c) for c in (regular, commands)] == [2, 2]
    assert [ze.command_list_get_device_handle(c) for c in (regular, commands)] == rig.devices
    assert ze.command_list_immediate_get_index(commands) == 3
    assert ze.command_list_immediate_get_flags(commands) == CommandQueueFlag.IN_ORDER
    assert rig.findings == []
    refused(ZeResult.INVALID_ARGUMENT, ze.command_list_immediate_get_index, regular)
    refused(ZeResult.INVALID_ARGUMENT, ze.command_list_immediate_get_flags, regular)
    assert [finding.rule for finding in rig.findings] == ["ZE-LIST-SYNC-REGULAR"] * 2
