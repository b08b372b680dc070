"""An integrated GPU, and different cards in one machine."""

import attrs
import pytest
from ze_rig import SIZE, Rig, refused

from l0sim import InputError, KernelCode, ZeResult, load_profile

GIB = 2**30
SLOW = 'base = "pvc"\nmax_group_size = 64\ntimer.tick_ns = 1000\ncosts.kernel_ns = 5_000_000\n'


@pytest.fixture
def slow(tmp_path):
    (path := tmp_path / "slow.toml").write_text(SLOW)
    return path


def properties(rig):
    return [rig.ze.device_get_properties(device) for device in rig.devices]


def test_each_device_has_the_properties_and_engines_of_its_own_card():
    rig = Rig(device="pvc:2,dg2,lnl")
    assert [(each.device_id, each.integrated) for each in properties(rig)] == [
        *[(0x0BDA, False)] * 2,
        (0x5693, False),
        (0x64A0, True),
    ]
    groups = map(rig.ze.device_get_command_queue_group_properties, rig.devices)
    counts = [[group.num_queues for group in each] for each in groups]
    assert counts == [[1, 1, 7], [1, 1, 7], [1, 1], [1]]


def test_devices_are_numbered_in_the_order_given():
    rig = Rig(device="lnl,pvc-1550,pvc-1550-composite")
    assert [(device.name, device.card) for device in rig.devices] == [
        ("device[0]", 0),
        ("device[1]", 1),
        ("device[2]", 1),
        ("device[3]", 2),
    ]
    assert str(rig.devices[3].sub_devices) == "[device[3].tile[0], device[3].tile[1]]"


def test_only_cards_of_one_family_are_peers():
    rig = Rig(device="pvc,pvc-1550-composite,lnl")
    first, second, integrated = rig.devices
    pairs = (first, second), (first, integrated), (integrated, first)
    assert [rig.ze.device_can_access_peer(*pair) for pair in pairs] == [True, False, False]
    rig.fill(rig.immediate(device=integrated), rig.device_buffer())
    rig.found("ZE-MEM-ACCESS", "from device[2], which has no peer access")


def test_a_kernel_has_the_cost_the_timer_and_the_limit_of_its_device(slow):
    rig, spans = Rig(device=f"pvc,{slow}"), []
    for device in rig.devices:
        rig.device = device
        event = rig.timestamp_event()
        rig.launch(rig.immediate(), KernelCode("empty"), signal=event)
        rig.ze.event_host_synchronize(event)
        stamps = rig.ze.event_query_kernel_timestamp(event)
        spans.append(stamps[1] - stamps[0])
    assert spans == [pytest.approx(731 / 80, abs=1), pytest.approx(5000, abs=1)]
    too_large = ZeResult.INVALID_GROUP_SIZE_DIMENSION
    refused(too_large, rig.ze.kernel_set_group_size, rig.kernel(KernelCode("empty")), (128,))


def test_a_fill_runs_at_the_speed_of_its_device():
    rig, took_ns = Rig(device="bmg,lnl", moves_bytes=False), []
    for device in rig.devices:
        commands, memory = rig.immediate(device=device), rig.device_buffer(GIB, device)
        start_ns = rig.host.now_ns
        rig.fill(commands, memory, size=GIB)
        rig.ze.command_list_host_synchronize(commands)
        took_ns.append(rig.host.now_ns - start_ns)
    assert took_ns == pytest.approx([GIB / 862, GIB / 68], rel=0.01)


def test_only_a_card_with_memory_of_its_own_copies_on_the_cpu():
    rig, arrived = Rig("lazy", "bmg,lnl"), []
    for device in rig.devices:
        memory = rig.device_buffer(device=device)
        rig.copy(rig.immediate(device=device), memory, rig.host.malloc(b"\7" * SIZE))
        arrived.append(rig.peek(memory))
    assert arrived == [7, 0]


def test_an_integrated_device_and_the_host_have_one_memory():
    rig = Rig(device=attrs.evolve(load_profile("lnl"), tile_memory_bytes=1000))
    ze, context = rig.ze, rig.context
    on_host = ze.mem_alloc_host(context, 600)
    refused(ZeResult.OUT_OF_DEVICE_MEMORY, rig.device_buffer, 600)
    refused(ZeResult.OUT_OF_DEVICE_MEMORY, rig.buffer, 600)
    ze.mem_free(context, on_host)
    rig.device_buffer(600)
    refused(ZeResult.OUT_OF_HOST_MEMORY, ze.mem_alloc_host, context, 600)


def test_a_card_beside_it_keeps_its_own_memory():
    rig = Rig(device="bmg,lnl", moves_bytes=False)
    rig.ze.mem_alloc_host(rig.context, GIB)
    rig.device_buffer(2 * GIB)
    assert [device.allocated_bytes for device in rig.devices] == [2 * GIB, GIB]


def test_freed_memory_keeps_no_bytes():
    rig = Rig()
    memory = rig.buffer()
    rig.host.write(memory, b"\7" * SIZE)
    rig.ze.mem_free(rig.context, memory)
    assert rig.peek(memory) == 0


def test_a_files_name_may_hold_a_comma(tmp_path):
    (path := tmp_path / "a,b.toml").write_text(SLOW)
    assert [len(load_profile(name).each_card) for name in (path, f"{path}:3")] == [1, 3]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bmg,", "a name is missing"),
        ("bmg,,lnl", "a name is missing"),
        ("bmg,lml", "unknown device 'lml'. Did you mean lnl"),
        ("bmg,lnl:0", "must be 1 to 64"),
        ("pvc:64,lnl", "at most 64 cards"),
        ("bmg,missing.toml", "cannot read the device profile missing.toml"),
    ],
)
def test_a_bad_list_says_what_is_wrong(name, cause):
    with pytest.raises(InputError, match=cause):
        load_profile(name)


def test_a_file_holds_one_kind_of_card(slow):
    slow.write_text('base = "bmg"\nbeside = ["lnl"]\n')
    with pytest.raises(InputError, match="one kind of card"):
        load_profile(slow)
