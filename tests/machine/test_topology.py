"""The devices that a profile gives: their names, queue groups, engines and memory."""

import attrs
import pytest
from ze_rig import COMPUTE, LINK_COPY, MAIN_COPY, Rig, pvc_with, refused

from l0sim import MemoryType, QueueGroupFlag, ZeResult, load_profile

ANY_PATTERN = 2**64 - 1


def groups_of(rig, device):
    groups = rig.ze.device_get_command_queue_group_properties(device)
    return [(group.flags, group.num_queues, group.max_fill_pattern_bytes) for group in groups]


def test_the_values_are_those_of_the_specification():
    assert {flag.name: flag.value for flag in QueueGroupFlag} == {
        "COMPUTE": 1,
        "COPY": 2,
        "COOPERATIVE_KERNELS": 4,
    }
    assert {kind.name: kind.value for kind in MemoryType} == {
        "UNKNOWN": 0,
        "HOST": 1,
        "DEVICE": 2,
        "SHARED": 3,
    }


def test_a_group_for_each_kind_of_engine():
    rig = Rig(device=pvc_with("engines", compute=4, copy_fill_pattern_bytes=16))
    assert groups_of(rig, rig.device) == [(7, 4, ANY_PATTERN), (2, 1, 16), (2, 7, 16)]


def test_an_empty_group_takes_no_ordinal_and_cooperation_is_a_flag():
    profile = pvc_with("engines", main_copy=0, copy_fill_pattern_bytes=4)
    rig = Rig(device=attrs.evolve(profile, launch=attrs.evolve(profile.launch, cooperative=False)))
    assert groups_of(rig, rig.device) == [(3, 1, ANY_PATTERN), (2, 7, 4)]


def composite(**changes):
    profile = pvc_with("engines", compute=2, copy_fill_pattern_bytes=16)
    return attrs.evolve(profile, **{"hierarchy": "composite", "tiles": 2, "cards": 2} | changes)


def test_a_composite_card_shows_one_compute_queue_and_the_memory_of_all_its_tiles():
    rig = Rig(device=composite())
    card = rig.devices[1]
    tiles = rig.ze.device_get_sub_devices(card)
    assert list(map(str, [card, *tiles])) == ["device[1]", "device[1].tile[0]", "device[1].tile[1]"]
    assert groups_of(rig, card) == [(7, 1, ANY_PATTERN), (2, 1, 16), (2, 7, 16)]
    assert groups_of(rig, tiles[0])[COMPUTE] == (7, 2, ANY_PATTERN)
    whole, part = (rig.ze.device_get_properties(d).max_alloc_bytes for d in (card, tiles[0]))
    assert (whole, part) == (2 * part, load_profile("pvc").tile_memory_bytes)


def test_with_one_tile_a_composite_card_is_a_flat_one():
    rig = Rig(device=composite(tiles=1))
    assert rig.ze.device_get_sub_devices(rig.device) == []
    assert groups_of(rig, rig.device)[COMPUTE] == (7, 2, ANY_PATTERN)


@pytest.mark.parametrize(
    ("ordinal", "index", "name"),
    [(COMPUTE, 1, "compute[1]"), (MAIN_COPY, 0, "main_copy[0]"), (LINK_COPY, 6, "link_copy[6]")],
)
def test_an_engine_is_named_after_its_device_and_its_kind(ordinal, index, name):
    rig = Rig(device=composite())
    tile, buffer = rig.ze.device_get_sub_devices(rig.device)[1], rig.buffer()
    rig.fill(rig.immediate(), buffer)
    rig.fill(rig.immediate(ordinal, index, device=tile), buffer)
    rig.found("ZE-MEM-RACE", f"device[0].tile[0].compute[0] and device[0].tile[1].{name}.")


def test_a_copy_between_tiles_is_faster_than_one_between_cards():
    rig, size = Rig(device=composite(), moves_bytes=False), 2**30
    (first, second), (far, _) = map(rig.ze.device_get_sub_devices, rig.devices)

    def gb_per_s(runner, owner):
        commands, buffer = rig.immediate(device=runner), rig.device_buffer(size, owner)
        began_ns = rig.host.now_ns
        rig.fill(commands, buffer, size=size)
        rig.ze.command_list_host_synchronize(commands)
        return round(size / (rig.host.now_ns - began_ns))

    costs = rig.machine.profile.costs
    assert gb_per_s(first, second) == gb_per_s(rig.device, second) == costs.tile_gb_per_s
    assert gb_per_s(first, far) == gb_per_s(rig.devices[1], first) == costs.peer_gb_per_s


def fills_up_at(rig, device, size):
    refused(ZeResult.OUT_OF_DEVICE_MEMORY, rig.device_buffer, size + 1, device)
    rig.ze.mem_free(rig.context, rig.device_buffer(size, device))


def test_a_cards_allocation_is_spread_evenly_over_its_tiles():
    rig = Rig(device=composite(tile_memory_bytes=1000))
    first, second = rig.ze.device_get_sub_devices(rig.device)
    rig.device_buffer(201)
    rig.device_buffer(300, first)
    fills_up_at(rig, first, 600)
    fills_up_at(rig, second, 900)
    fills_up_at(rig, rig.device, 1200)


def test_a_flat_device_has_its_memory_to_the_last_byte():
    rig = Rig(device=attrs.evolve(load_profile("pvc"), tile_memory_bytes=1000))
    rig.device_buffer(1)
    fills_up_at(rig, rig.device, 999)
