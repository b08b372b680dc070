"""Rules on flags, and on who may use an object. Each test makes the right call, then the wrong."""

import attrs
import pytest
from ze_rig import SIZE, Rig, refused

from l0sim import (
    CommandListFlag,
    CommandQueueFlag,
    EventPoolFlag,
    EventScope,
    KernelCode,
    ZeResult,
    load_profile,
)

NO_PEERS = attrs.evolve(load_profile("pvc:2"), peer_access=False)

DESCRIPTORS = {
    "list": (lambda r, v: r.ze.command_list_create(r.context, r.device, 0, v), 0x20, 0x40),
    "queue": (lambda r, v: r.queue(flags=v), 4, 8),
    "mode": (lambda r, v: r.queue(mode=v), 2, 3),
    "priority": (lambda r, v: r.queue(priority=v), 2, 3),
    "pool": (lambda r, v: r.pool(flags=v), 8, 0x10),
    "counter pool": (lambda r, v: r.pool(counter_based=v), 3, 4),
    "signal scope": (lambda r, v: r.ze.event_create(r.pool(), 0, v), 7, 8),
    "wait scope": (lambda r, v: r.ze.event_create(r.pool(), 0, 0, v), 7, 8),
}


@pytest.mark.parametrize(("create", "right", "wrong"), DESCRIPTORS.values(), ids=DESCRIPTORS)
def test_a_descriptor_holds_only_defined_values(create, right, wrong):
    rig = Rig()
    create(rig, right)
    assert not rig.findings
    create(rig, wrong)
    rig.found("ZE-FLAGS-UNDEFINED", "which is no")


def test_a_lists_in_order_flag_means_nothing_to_an_immediate_list():
    rig = Rig()
    create = rig.ze.command_list_create_immediate
    assert create(rig.context, rig.device, flags=CommandQueueFlag.IN_ORDER).in_order
    assert not rig.findings
    assert not create(rig.context, rig.device, flags=CommandListFlag.IN_ORDER).in_order
    rig.found("ZE-FLAGS-UNDEFINED", "0x8, which is no CommandQueueFlag", "IN_ORDER 0x2")


def test_some_undefined_flags_are_refused():
    rig = Rig()
    refused(ZeResult.INVALID_ENUMERATION, rig.counter, 0x80)
    refused(ZeResult.INVALID_ENUMERATION, rig.ze.mem_free_ext, rig.context, rig.buffer(), 4)
    assert [finding.rule for finding in rig.findings] == ["ZE-FLAGS-UNDEFINED"] * 2


def test_a_counter_based_pool_is_not_ipc():
    rig = Rig()
    rig.pool(flags=EventPoolFlag.IPC)
    assert not rig.findings
    refused(ZeResult.UNSUPPORTED_FEATURE, rig.pool, flags=EventPoolFlag.IPC, counter_based=1)
    rig.found("ZE-CB-FLAGS", "IPC")


def test_a_list_is_not_both_in_order_and_relaxed():
    rig = Rig()
    rig.ze.command_list_create(rig.context, rig.device, 0, CommandListFlag.RELAXED_ORDERING)
    assert not rig.findings
    rig.ze.command_list_create(rig.context, rig.device, 0, 9)
    rig.found("ZE-LIST-FLAGS", "both IN_ORDER and RELAXED_ORDERING", severity="warning")


def launch(rig, commands):
    rig.ze.command_list_append_launch_kernel(commands, rig.kernel(KernelCode("empty")))


USES = {
    "signal": lambda r, commands: r.ze.command_list_append_signal_event(commands, r.event()),
    "wait": lambda r, commands: r.ze.command_list_append_wait_on_events(commands, [r.event()]),
    "reset": lambda r, commands: r.ze.command_list_append_event_reset(commands, r.event()),
    "memory": lambda r, commands: r.fill(commands, r.buffer()),
    "kernel": launch,
    "queue": lambda r, commands: r.submit(commands),
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_a_list_stays_in_its_context(use):
    rig = Rig()
    use(rig, rig.regular())
    assert not rig.findings
    commands, rig.context = rig.regular(), rig.ze.context_create()
    use(rig, commands)
    rig.found("ZE-CONTEXT-MIX", "of ze_context[", "of ze_context[", severity="warning")


@pytest.mark.parametrize("locked", [False, True])
def test_one_thread_at_a_time_appends(locked):
    rig = Rig()
    commands, shared = rig.immediate(), rig.host.lock()

    def append(lock):
        with lock:
            rig.ze.command_list_append_barrier(commands)

    for _ in range(2):
        rig.host.spawn(append, shared if locked else rig.host.lock())
    rig.machine.join_threads()
    if locked:
        assert not rig.findings
    else:
        rig.found("ZE-LIST-THREADS", "list[0] on thread[2] while thread[1] did")


def test_an_event_in_device_memory_needs_a_device_that_reaches_it():
    rig = Rig(device=NO_PEERS)
    other = rig.immediate(device=rig.devices[1])
    rig.ze.command_list_append_signal_event(other, rig.event(flags=0, devices=rig.devices))
    rig.ze.command_list_append_signal_event(other, rig.event(devices=[rig.device]))
    assert not rig.findings
    rig.ze.command_list_append_signal_event(other, rig.event(flags=0, devices=[rig.device]))
    rig.found("ZE-EVENT-DEVICE", "on device[1], though event_pool[2] is for device[0]")


def test_a_counter_is_awaited_only_with_peer_access():
    for device in ("pvc:2", NO_PEERS):
        rig = Rig(device=device)
        event, other = rig.counter(), rig.immediate(device=rig.devices[1])
        rig.ze.command_list_append_signal_event(rig.immediate(in_order=True), event)
        rig.ze.command_list_append_wait_on_events(other, [event])
        assert bool(rig.findings) == (device is NO_PEERS)
    rig.found("ZE-CB-PEER", "a counter of device[0]", severity="warning")


def test_device_memory_is_touched_only_with_peer_access():
    for device in ("pvc:2", NO_PEERS):
        rig = Rig(device=device)
        rig.fill(rig.immediate(device=rig.devices[1]), rig.device_buffer())
        assert bool(rig.findings) == (device is NO_PEERS)
    rig.found("ZE-MEM-ACCESS", "device_mem[0] of device[0] from device[1]")


def test_a_copy_does_not_overlap_itself():
    rig = Rig()
    commands, buffer = rig.regular(), rig.buffer(2 * SIZE)
    rig.copy(commands, buffer + SIZE, buffer)
    rig.ze.command_list_append_memory_copy_region(commands, buffer + 4, 8, buffer, 8, 4, 4)
    assert not rig.findings
    rig.copy(commands, buffer + (SIZE - 1), buffer)
    rig.found("ZE-COPY-OVERLAP", "from shared[0] to shared[0]+63")
    rig.ze.command_list_append_memory_copy_region(commands, buffer + 5, 8, buffer, 8, 4, 4)
    assert len(rig.findings) == 2


def signalled(rig, scope, flags=EventPoolFlag.HOST_VISIBLE, **options):
    event = rig.ze.event_create(rig.pool(flags=flags, **options), 0, scope)
    rig.ze.command_list_append_signal_event(rig.immediate(), event)
    return event


def host_visible(rig, right):
    rig.ze.event_host_synchronize(signalled(rig, EventScope.HOST, flags=int(right)))


def scope_for_the_host(rig, right):
    rig.ze.event_host_synchronize(signalled(rig, EventScope.HOST if right else EventScope.DEVICE))


def scope_for_a_list(rig, right):
    event = signalled(rig, EventScope.SUBDEVICE * right)
    rig.ze.command_list_append_wait_on_events(rig.immediate(), [event])


def pool_devices(rig, right):
    signalled(rig, 0, devices=rig.devices[not right :])


def early_timestamp(rig, right):
    flags = EventPoolFlag.HOST_VISIBLE | EventPoolFlag.KERNEL_TIMESTAMP
    event = signalled(rig, EventScope.HOST, flags)
    if right:
        rig.ze.event_host_synchronize(event)
    rig.ze.event_query_kernel_timestamp(event)


def unbound_counter(rig, right):
    event = rig.counter()
    if right:
        rig.ze.command_list_append_signal_event(rig.immediate(in_order=True), event)
    rig.ze.command_list_append_wait_on_events(rig.immediate(), [event])


@pytest.mark.parametrize(
    ("rule", "story"),
    [
        ("ZE-EVENT-HOST-VISIBLE", host_visible),
        ("ZE-EVENT-SCOPE", scope_for_the_host),
        ("ZE-EVENT-SCOPE", scope_for_a_list),
        ("ZE-EVENT-DEVICE", pool_devices),
        ("ZE-TS-EARLY", early_timestamp),
        ("ZE-CB-WAIT-UNBOUND", unbound_counter),
    ],
)
def test_what_the_driver_makes_safe_is_a_pedantic_warning(schedule, rule, story):
    for pedantic, right in ((False, False), (True, True), (True, False)):
        rig = Rig(schedule, "pvc:2", pedantic=pedantic)
        story(rig, right)
        assert bool(rig.findings) == (pedantic and not right)
    rig.found(rule, severity="warning")
