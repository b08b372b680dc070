"""How a device counts its memory, and which devices share a driver handle."""

import pytest
from attrs import evolve

from l0sim import ZeError, ZeResult, load_profile
from l0sim.device.topology import build_devices, by_family


def device(**changes):
    root = build_devices(load_profile("pvc"))[0]
    return evolve(root, memory_bytes=100, profile=evolve(root.profile, **changes))


def test_families_come_discrete_first_and_the_newest_leading():
    integrated = device(family="lnl", ip_version=9, integrated=True)
    old, twin = (device(family="dg2", ip_version=1) for _ in range(2))
    new = device(family="bmg", ip_version=2)
    assert by_family([integrated, old, new, twin]) == [[new], [old, twin], [integrated]]


@pytest.mark.parametrize(
    ("options", "result"),
    [({}, ZeResult.OUT_OF_DEVICE_MEMORY), ({"on_host": True}, ZeResult.OUT_OF_HOST_MEMORY)],
)
def test_a_refusal_says_what_is_free_and_takes_nothing(options, result):
    small = device()
    small.take(60, **options)
    with pytest.raises(ZeError) as caught:
        small.take(41, **options)
    assert (caught.value.result, caught.value.reason) == (result, "device[0] has 40 bytes free")
    small.take(40, **options)
    assert small.free_bytes == 0


@pytest.mark.parametrize(("limit", "largest"), [(99, 99), (101, 100)])
def test_the_largest_allocation_is_the_profiles_limit_or_all_the_memory(limit, largest):
    assert device(max_alloc_bytes=limit).max_alloc_bytes == largest


@pytest.mark.parametrize("ours", [False, True])
@pytest.mark.parametrize("theirs", [False, True])
def test_a_peer_is_reached_only_if_both_allow_it_but_a_tile_always(ours, theirs):
    card = device(peer_access=ours)
    assert card.reaches(device(peer_access=theirs)) is (ours and theirs)
    assert card.reaches(evolve(card, parent=card))
