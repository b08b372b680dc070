"""zeDeviceSynchronize."""

import pytest
from ze_rig import MAIN_COPY, SIZE, Rig, hangs, refused

from l0sim import ZeResult


def test_it_waits_for_every_list_and_queue(rig, twin):
    buffers = [rig.buffer() for _ in range(3)]
    regular = rig.regular()
    for commands, buffer in zip(
        (rig.immediate(), rig.immediate(MAIN_COPY), regular), buffers, strict=True
    ):
        rig.fill(commands, buffer, 7)
    if not twin.right:
        rig.ze.device_synchronize(rig.device)
    rig.submit(regular)
    if twin.right:
        rig.ze.device_synchronize(rig.device)
    assert [rig.value(buffer) for buffer in buffers[:2]] == [7, 7]
    assert rig.value(buffers[2]) == 7 or not twin.right
    twin.expect("ZE-MEM-RACE", "shared[2]", "the fill in list[0]")


@pytest.mark.parametrize("device", ["pvc:2", "pvc-1550-composite"])
@pytest.mark.parametrize("right", [False, True])
def test_it_waits_for_no_other_device(schedule, device, right):
    rig = Rig(schedule, device)
    other = (rig.ze.device_get_sub_devices(rig.device) or rig.devices)[1]
    buffer = rig.buffer()
    rig.fill(rig.immediate(device=other), buffer)
    rig.ze.device_synchronize(other if right else rig.device)
    rig.host.read(buffer, SIZE)
    assert [finding.rule for finding in rig.findings] == ["ZE-MEM-RACE"] * (not right)


def test_it_does_not_wait_for_what_another_thread_submits_meanwhile(clean):
    first, second, gate, never = clean.immediate(), clean.immediate(), *clean.events(2)
    clean.fill(first, clean.buffer(), wait=[gate])

    def meanwhile():
        clean.host.sleep(10**9)
        clean.ze.command_list_append_wait_on_events(second, [never])
        clean.ze.event_host_signal(gate)

    clean.host.spawn(meanwhile)
    clean.ze.device_synchronize(clean.device)
    assert clean.statuses([gate, never]) == [ZeResult.SUCCESS, ZeResult.NOT_READY]


def test_it_hangs_behind_an_event_that_nobody_signals(rig):
    rig.ze.command_list_append_wait_on_events(rig.immediate(), [rig.event()])
    hangs(rig.ze.device_synchronize, rig.device)
    rig.found("ZE-EVENT-NEVER-SIGNALLED", "zeDeviceSynchronize(device[0]) can never return")


def test_a_lost_device_refuses_it():
    rig = Rig(faults=["device-lost:1:zeDeviceSynchronize"])
    refused(ZeResult.DEVICE_LOST, rig.ze.device_synchronize, rig.device)
