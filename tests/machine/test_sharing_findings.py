"""All that a finding on threads, contexts, devices or arguments tells, and those rules' edges."""

import attrs
import pytest
from finding_rig import each_twin, tells
from ze_rig import SIZE, Rig, refused

from l0sim import CommandQueueFlag, EventScope, KernelCode, ZeError, ZeResult, load_profile

NO_PEERS = attrs.evolve(load_profile("pvc-1550-composite:2"), peer_access=False)
CLOSE_NS = load_profile("pvc").costs.call_ns["zeCommandListClose"]


def test_what_belongs_to_another_context():
    rig = Rig()
    commands, rig.context = rig.regular(), rig.ze.context_create()
    rig.fill(commands, rig.buffer())
    rig.launch(commands, KernelCode("empty"))
    rig.ze.command_list_append_barrier(commands, rig.event())
    tells(
        rig.machine,
        """
        warning ZE-CONTEXT-MIX, blame program, about shared[0], list[0]
        zeCommandListAppendMemoryFill used shared[0] of ze_context[1] with list[0] of ze_context[0]
        warning ZE-CONTEXT-MIX, blame program, about ze_kernel[0], list[0]
        zeCommandListAppendLaunchKernel used ze_kernel[0] of ze_context[1] with list[0] of
            ze_context[0]
        warning ZE-CONTEXT-MIX, blame program, about ze_event[0], list[0]
        zeCommandListAppendBarrier used ze_event[0] of ze_context[1] with list[0] of ze_context[0]
        """,
    )


@each_twin
def test_a_call_may_begin_the_moment_that_another_threads_has_ended(right):
    rig = Rig()
    commands = rig.regular()

    def close_after(ns):
        rig.host.sleep(ns)
        rig.ze.command_list_close(commands)

    rig.host.spawn(close_after, 1000)
    rig.host.spawn(close_after, 1000 + CLOSE_NS - (not right))
    rig.machine.join_threads()
    tells(
        rig.machine,
        """
        error ZE-LIST-THREADS, blame program, about list[0]
        zeCommandListClose changed list[0] on thread[2] while thread[1] did
        thread[1] was in zeCommandListClose.
        """,
        unless=right,
    )


def test_an_append_overlaps_one_of_a_thread_that_has_ended_since():
    rig = Rig()
    commands = rig.regular()
    rig.host.spawn(rig.ze.command_list_close, commands)
    rig.ze.command_list_reset(commands)
    rig.host.spawn(rig.ze.command_list_reset, commands)
    rig.ze.command_list_append_barrier(commands)
    assert [f.message.split()[0] for f in rig.findings] == [
        "zeCommandListReset",
        "zeCommandListAppendBarrier",
    ]


def test_what_a_device_cannot_reach():
    rig = Rig(device=NO_PEERS)
    far, counter = rig.immediate(device=rig.devices[1]), rig.counter()
    rig.ze.command_list_append_signal_event(rig.immediate(in_order=True), counter)
    rig.fill(far, rig.device_buffer())
    rig.ze.command_list_append_wait_on_events(far, [counter])
    tiles = rig.ze.device_get_sub_devices(rig.device)
    rig.ze.command_list_append_event_reset(far, rig.event(flags=0, devices=tiles))
    tells(
        rig.machine,
        """
        error ZE-MEM-ACCESS, blame program, about device_mem[0], device[1], list[0]
        zeCommandListAppendMemoryFill touches device_mem[0] of device[0] from device[1], which has
            no peer access
        warning ZE-CB-PEER, blame program, about ze_event[0], list[0]
        zeCommandListAppendWaitOnEvents waits on device[1] for ze_event[0], a counter of device[0]
        There is no peer access between them.
        error ZE-EVENT-DEVICE, blame program, about ze_event[1], device[1], list[0]
        zeCommandListAppendEventReset used ze_event[1] on device[1], though event_pool[0] is for
            device[0].tile[0], device[0].tile[1]
        """,
    )


def test_without_peers_a_tile_still_reaches_its_card_and_any_device_shared_memory():
    rig = Rig(device=NO_PEERS)
    first, second = rig.ze.device_get_sub_devices(rig.device)
    commands, counter = rig.immediate(device=second), rig.counter()
    rig.ze.command_list_append_signal_event(rig.immediate(in_order=True, device=first), counter)
    event = rig.event(flags=0, devices=[first])
    rig.fill(commands, rig.device_buffer(device=first), signal=event, wait=[counter])
    rig.fill(rig.immediate(device=rig.devices[1]), rig.buffer())
    assert rig.findings == []


def test_without_peers_a_plain_event_of_the_host_may_be_awaited_anywhere():
    rig = Rig(device=NO_PEERS)
    event = rig.event()
    rig.ze.command_list_append_signal_event(rig.immediate(), event)
    rig.ze.command_list_append_wait_on_events(rig.immediate(device=rig.devices[1]), [event])
    assert rig.findings == []


def test_a_pool_for_a_card_is_for_its_tiles_and_an_event_with_no_pool_for_any_device():
    rig = Rig(device="pvc-1550-composite:2", pedantic=True)
    tile = rig.ze.device_get_sub_devices(rig.device)[1]
    signal = rig.ze.command_list_append_signal_event
    signal(rig.immediate(device=tile), rig.event(devices=[rig.device]))
    signal(rig.immediate(in_order=True, device=rig.devices[1]), counter := rig.counter())
    rig.ze.command_list_append_wait_on_events(rig.immediate(), [counter])
    assert rig.findings == []


def test_what_a_pedantic_machine_adds():
    rig = Rig(device="pvc:2", pedantic=True)
    ze, first, second = rig.ze, rig.immediate(), rig.immediate()
    ze.event_host_signal(rig.event(flags=0))
    ze.command_list_append_wait_on_events(first, [rig.counter()])
    ze.command_list_append_signal_event(first, rig.event(devices=rig.devices[1:]))
    ze.command_list_append_signal_event(first, event := rig.event())
    ze.command_list_append_barrier(second, wait=[event])
    ze.event_host_synchronize(event)
    tells(
        rig.machine,
        """
        warning ZE-EVENT-HOST-VISIBLE, blame program, about ze_event[0]
        zeEventHostSignal was given ze_event[0], which is not HOST_VISIBLE
        warning ZE-CB-WAIT-UNBOUND, blame program, about ze_event[1], list[0]
        zeCommandListAppendWaitOnEvents waits for counter-based ze_event[1], which no command is to
            signal yet
        The driver drops the wait.
        warning ZE-EVENT-DEVICE, blame program, about ze_event[2], device[0], list[0]
        zeCommandListAppendSignalEvent used ze_event[2] on device[0], though event_pool[1] is for
            device[1]
        warning ZE-EVENT-SCOPE, blame program, about ze_event[3], list[1]
        zeCommandListAppendBarrier makes list[1] wait for ze_event[3], whose scopes lack SUBDEVICE
        It is signalled in list[0].
        warning ZE-EVENT-SCOPE, blame program, about ze_event[3]
        zeEventHostSynchronize makes the host wait for ze_event[3], whose scopes lack HOST
        It is signalled in list[0].
        """,
    )


def test_scopes_matter_neither_within_a_list_nor_before_a_signal_nor_to_a_host_signal():
    rig = Rig(pedantic=True)
    commands, (own, late, hosts) = rig.immediate(), rig.events(3)
    rig.ze.command_list_append_signal_event(commands, own)
    rig.ze.command_list_append_wait_on_events(commands, [own, hosts])
    rig.ze.event_host_signal(hosts)
    rig.ze.event_host_synchronize(hosts)
    rig.ze.command_list_append_signal_event(rig.regular(), late)
    rig.ze.event_host_signal(late)
    assert rig.findings == []


SCOPES = [0, EventScope.SUBDEVICE, EventScope.DEVICE, EventScope.HOST]


@pytest.mark.parametrize(
    ("signaller", "waiter", "needed"),
    [
        ("tile", "tile", EventScope.SUBDEVICE),
        ("tile", "other tile", EventScope.DEVICE),
        ("card", "card", EventScope.DEVICE),
        ("card", "tile", EventScope.DEVICE),
        ("tile", "other card", EventScope.HOST),
    ],
)
def test_the_scope_that_a_waiter_needs_grows_with_its_distance(signaller, waiter, needed):
    for scope in SCOPES:
        rig = Rig(device="pvc-1550-composite:2", pedantic=True)
        devices = [*rig.devices, *rig.ze.device_get_sub_devices(rig.device)]
        named = dict(zip(["card", "other card", "tile", "other tile"], devices, strict=True))
        event = rig.ze.event_create(rig.pool(), 0, scope)
        rig.ze.command_list_append_signal_event(rig.immediate(device=named[signaller]), event)
        rig.ze.command_list_append_wait_on_events(rig.immediate(device=named[waiter]), [event])
        lacking = [finding.message.split()[-1] for finding in rig.findings]
        assert lacking == ([needed.name] if scope < needed else [])


def test_arguments_that_the_driver_refuses():
    rig = Rig()
    ze, event, commands = rig.ze, rig.event(), rig.immediate()
    ze.event_destroy(event)
    refused(ZeResult.INVALID_NULL_HANDLE, ze.command_list_append_signal_event, commands, None)
    refused(ZeResult.INVALID_NULL_HANDLE, ze.command_list_append_barrier, commands, None, [event])
    refused(ZeResult.INVALID_ARGUMENT, ze.command_list_host_synchronize, rig.regular())
    tells(
        rig.machine,
        """
        error ZE-HANDLE-NULL, blame program, about list[0]
        zeCommandListAppendSignalEvent was given a null handle
        The call returned INVALID_NULL_HANDLE.
        error ZE-HANDLE-STALE, blame program, about ze_event[0], list[0]
        zeCommandListAppendBarrier was given ze_event[0], which no longer exists
        [destroyed] It was destroyed by zeEventDestroy(ze_event[0]) at HERE.
        The call returned INVALID_NULL_HANDLE.
        error ZE-LIST-SYNC-REGULAR, blame program, about list[1]
        zeCommandListHostSynchronize was given list[1], which is a regular list
        The call returned INVALID_ARGUMENT.
        """,
    )


@pytest.mark.parametrize("checks", [True, False])
def test_the_error_says_what_the_finding_does_even_without_checks(checks):
    rig = Rig(checks=checks)
    with pytest.raises(ZeError) as caught:
        rig.ze.command_list_host_synchronize(rig.regular())
    reason = "zeCommandListHostSynchronize was given list[0], which is a regular list"
    assert caught.value.reason == reason
    assert [finding.message for finding in rig.findings] == [reason] * checks


def test_values_that_the_driver_ignores():
    rig = Rig()
    rig.ze.command_list_create_immediate(
        rig.context, rig.device, flags=CommandQueueFlag.IN_ORDER | 8
    )
    rig.queue(mode=3)
    tells(
        rig.machine,
        """
        error ZE-FLAGS-UNDEFINED, blame program, about ze_context[0]
        zeCommandListCreateImmediate was given 0x8, which is no CommandQueueFlag
        The defined flags are EXPLICIT_ONLY 0x1, IN_ORDER 0x2, COPY_OFFLOAD_HINT 0x4.
        error ZE-FLAGS-UNDEFINED, blame program, about ze_context[0]
        zeCommandQueueCreate was given 3, which is no CommandQueueMode
        """,
    )


def test_accesses_that_leave_their_allocation():
    rig = Rig()
    commands, buffer = rig.immediate(), rig.buffer()
    rig.fill(commands, buffer + SIZE, size=0)
    rig.fill(commands, buffer + -1, size=1)
    rig.copy(commands, rig.buffer(2048), buffer + 1, size=1024)
    tells(
        rig.machine,
        """
        error ZE-MEM-ACCESS, blame program, about shared[0]-1, list[0]
        zeCommandListAppendMemoryFill touches 1 byte at shared[0]-1, but shared[0] has 64 bytes
        The fill moves no bytes.
        error ZE-MEM-ACCESS, blame program, about shared[0]+1, list[0]
        zeCommandListAppendMemoryCopy touches 1 KiB at shared[0]+1, but shared[0] has 64 bytes
        The copy moves no bytes.
        """,
    )
