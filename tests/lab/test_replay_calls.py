"""Each family of logged calls, in the shapes of the releases that have it."""

import pytest
from log_rig import NULL, Log, at, replay_text, rules_of, struct
from log_samples import (
    HOST,
    LISTED,
    RELEASES,
    buffer_log,
    command_buffer_log,
    graph_log,
    launch,
    usm_log,
)
from ur_rig import each_adapter, profile

from l0sim import InputError

GRANTS = """[launch]
max_cluster_groups = 4
work_group_memory_bytes = 1024
opportunistic_serialization = true"""


def appended(run):
    prefix = "zeCommandListAppend"
    return {name.removeprefix(prefix): n for name, n in run.ze_calls.items() if prefix in name}


@each_adapter
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(
    ("name", "function"), [(None, "LaunchKernel"), ("COOPERATIVE", "LaunchCooperativeKernel")]
)
def test_each_releases_launch(adapter, release, name, function, tmp_path):
    run = replay_text(tmp_path, launch(Log(release), name), adapter=adapter)
    assert (run.findings, appended(run)) == ([], {function: 1})
    # Only the launch can have made the buffer's memory.
    assert run.ze_calls["zeMemAllocDevice"] == 1


@pytest.mark.parametrize(
    ("release", "name"),
    [
        (release, name)
        for first, name in enumerate(list(LISTED)[1:])
        for release in RELEASES[first:]
    ],
)
def test_a_launch_property_that_pvc_refuses(release, name, tmp_path):
    refused = launch(Log(release), name, "ERROR_UNSUPPORTED_FEATURE")
    run = replay_text(tmp_path, refused)
    assert (run.findings, appended(run)) == ([], {})
    run = replay_text(tmp_path, launch(Log(release), name), device=profile(tmp_path, GRANTS))
    assert (run.findings, appended(run)) == ([], {"LaunchKernelWithParameters": 1})


@each_adapter
@pytest.mark.parametrize("release", ["2025.0", "2026.2"])
def test_buffers(adapter, release, tmp_path):
    run = replay_text(tmp_path, buffer_log(release), adapter=adapter)
    assert (run.findings, run.verdict) == ([], "clean")
    # v2 signals the event of a map or an unmap after its copy.
    signals = {"SignalEvent": 2} if adapter == "v2" else {}
    assert appended(run) == {"MemoryCopy": 6, "MemoryFill": 1, "MemoryCopyRegion": 1, **signals}


@each_adapter
def test_rows_hints_timestamps_and_queue_ordered_memory(adapter, tmp_path):
    run = replay_text(tmp_path, usm_log(), adapter=adapter)
    assert (run.findings, run.notes) == ([], [])
    work = "MemoryCopyRegion", "MemoryPrefetch", "MemAdvise", "WriteGlobalTimestamp"
    assert [appended(run)[name] for name in work] == [2, 1, 1, 1]
    assert run.ze_calls["zeMemAllocShared"] == run.ze_calls["zeMemFreeExt"] == 1


@pytest.mark.parametrize(("adapter", "release"), [("v1", "2025.0"), ("v2", "2026.2")])
@pytest.mark.parametrize(
    "between",
    [
        *("KernelLaunch", "KernelLaunchWithArgs", "USMMemcpy", "USMPrefetch", "USMAdvise"),
        *("MemBufferRead", "MemBufferWrite", "MemBufferFill", "MemBufferCopy", "MemBufferCopyRect"),
    ],
)
def test_a_command_buffer_keeps_its_sync_points(adapter, release, between, tmp_path):
    run = replay_text(tmp_path, command_buffer_log(release, between, True), adapter=adapter)
    assert (run.findings, bool(run.inconclusive)) == ([], "Rect" in between)
    assert (f"urCommandBufferAppend{between}Exp" in run.not_modelled) is ("Rect" in between)
    if "USMPrefetch" != between != "USMAdvise":
        unlinked = replay_text(
            tmp_path, command_buffer_log(release, between, False), adapter=adapter
        )
        assert rules_of(unlinked) == ["ZE-MEM-RACE"]


@pytest.mark.parametrize("into", [False, True])
def test_a_graph_replays_on_v2_and_draws_only_warnings_on_v1(into, tmp_path):
    run = replay_text(tmp_path, graph_log(into), adapter="v2")
    assert (run.findings, run.notes, appended(run)["GraphExt"]) == ([], [], 1)
    on_v1 = replay_text(tmp_path, graph_log(into), adapter="v1")
    assert set(rules_of(on_v1)) == {"REPLAY-RESULT-DIFFERS"}


@each_adapter
@pytest.mark.parametrize("origin", ["a logged event", "the program"])
def test_a_native_event_stands_for_the_event_that_it_came_from(adapter, origin, tmp_path):
    log = Log()
    memory = log.usm()
    filled, native = log.fill(log.queue(), memory), log.address()
    if origin == "a logged event":
        log.call("EventGetNativeHandle", hEvent=filled, phNativeEvent=at(native))
    owned = at(struct("event_native_properties", isNativeHandleOwned=1))
    arguments = {"hNativeEvent": native, "hContext": log.context, "pProperties": owned}
    imported = log.make("EventCreateWithNativeHandle", "phEvent", **arguments)
    log.fill(log.queue(), memory, [log.own(imported, "EventRelease", "hEvent")])
    run = replay_text(tmp_path, log.end(), adapter=adapter)
    assert rules_of(run) == ["ZE-MEM-RACE"] * (origin == "the program")
    assert ("1 native event (already signalled)" in str(run.notes)) is (origin == "the program")


@pytest.mark.parametrize("linked", [True, False])
@pytest.mark.parametrize(
    ("name", "adapter", "warnings"),
    [
        ("MemImageCopy", "v1", []),
        ("HostTaskExp", "v2", []),
        ("HostTaskExp", "v1", ["REPLAY-RESULT-DIFFERS"]),
    ],
)
def test_a_command_that_is_not_carried_out_keeps_its_ordering(
    name, adapter, warnings, linked, tmp_path
):
    log = Log()
    queues, memory = [log.queue() for _ in range(3)], log.usm()
    log.wait(released := log.fill(queues[0], memory))
    log.call(log.owned.pop()[0], hEvent=released)
    between = log.enqueue(name, queues[1], [log.fill(queues[0], memory)] * linked)
    log.fill(queues[2], memory, [between])
    run = replay_text(tmp_path, log.end().replace(between, released), adapter=adapter)
    assert rules_of(run) == warnings + ["ZE-MEM-RACE"] * (not linked)
    assert run.not_modelled.get("urEnqueueMemImageCopy") == (1 if "Image" in name else None)


def test_an_object_that_is_not_modelled_may_take_a_released_address(tmp_path):
    log = Log()
    buffer = log.buffer()
    log.call("MemRelease", hMem=buffer)
    twice = log.text + log.text.splitlines(True)[-1]
    assert "UR-USE-AFTER-RELEASE" in rules_of(replay_text(tmp_path, twice))
    log.call("MemImageCreate", hContext=log.context, flags=0, pHost=NULL, phMem=at(buffer))
    run = replay_text(tmp_path, log.end())
    assert (run.findings, run.not_modelled["urMemImageCreate"]) == ([], 1)


@pytest.mark.parametrize(("waited", "rules"), [(0, []), (1, ["ZE-MEM-RACE"])])
def test_a_device_wait_covers_the_queues_of_that_device(waited, rules, tmp_path):
    log = Log(devices=2)
    memory = log.usm()
    log.fill(log.queue(), memory)
    log.call("DeviceWaitExp", hDevice=log.devices[waited])
    log.fill(log.queue(), memory)
    assert rules_of(replay_text(tmp_path, log.end(), device="pvc:2")) == rules


def test_several_devices_need_a_profile_that_has_them(tmp_path):
    log = Log(devices=4)
    events = []
    for device in log.devices:
        events.append(log.fill(log.queue(device=device), HOST, events[-1:]))
    text = log.end()
    with pytest.raises(InputError, match=r"app.log:4: .* --device pvc:4"):
        replay_text(tmp_path, text)
    with pytest.raises(InputError, match="--device pvc-1550:2"):
        replay_text(tmp_path, text, device="pvc-1550")
    run = replay_text(tmp_path, text, device="pvc-1550:2")
    # Each of the three dependencies crosses to another device, through a barrier.
    assert (run.findings, appended(run)["Barrier"]) == ([], 3)


@pytest.mark.parametrize("size", [64, 2**40])
@pytest.mark.parametrize("logged", ["SUCCESS", "ERROR_INVALID_USM_SIZE"])
def test_a_result_that_differs_from_the_log_is_a_warning(size, logged, tmp_path):
    log = Log()
    log.queue()
    log.usm(size)
    log.lines[-1] = log.lines[-1].replace("SUCCESS", logged)
    if logged != "SUCCESS":
        log.owned.pop()
    run = replay_text(tmp_path, log.end())
    assert rules_of(run) == ["REPLAY-RESULT-DIFFERS"] * ((size == 64) != (logged == "SUCCESS"))
    assert run.errors == []
