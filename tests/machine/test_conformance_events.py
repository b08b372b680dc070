"""Behaviours 1 to 11 of Intel's level-zero-tests, restated: events."""

import pytest
from ze_rig import ADD, MS, NOT_READY, SUCCESS, Rig

from l0sim import FOREVER, EventScope


def test_01_a_new_event_is_not_ready(clean):
    assert clean.ze.event_query_status(clean.event()) is NOT_READY


def test_02_only_the_signalled_event_of_a_pool_is_ready(clean):
    events = clean.events(10)
    for chosen in events:
        clean.ze.event_host_signal(chosen)
        assert clean.statuses(events) == [SUCCESS if e is chosen else NOT_READY for e in events]
        clean.ze.event_host_reset(chosen)


@pytest.mark.parametrize("timeout_ns", [0, 10 * MS, FOREVER])
def test_03_one_thread_waits_for_the_signal_of_another(clean, timeout_ns):
    ze, host, event = clean.ze, clean.host, clean.event()

    def wait():
        result = ze.event_host_synchronize(event, timeout_ns)
        while result is NOT_READY and timeout_ns == 0:
            result = ze.event_host_synchronize(event, 0)
        return result

    waiter = host.spawn(wait)
    host.sleep(5_000)
    ze.event_host_signal(event)
    assert host.join(waiter) is SUCCESS


@pytest.mark.parametrize("scope", [0, *EventScope])
def test_04_appended_signals_of_any_scope_reach_the_host(clean, scope):
    ze, pool, commands = clean.ze, clean.pool(3), clean.regular()
    events = [ze.event_create(pool, index, signal_scope=scope) for index in range(3)]
    for event in events:
        ze.command_list_append_signal_event(commands, event)
    ze.command_list_append_barrier(commands)
    clean.run(commands)
    assert clean.statuses(events) == [SUCCESS] * 3


def test_05_the_host_sees_a_signal_while_the_list_waits_further_on(clean):
    ze, commands, (a, b) = clean.ze, clean.regular(), clean.events(2)
    destination = clean.buffer()
    ze.command_list_append_signal_event(commands, a)
    ze.command_list_append_barrier(commands)
    ze.command_list_append_wait_on_events(commands, [b])
    clean.copy(commands, destination, clean.host.malloc(b"\5" * 64))
    queue = clean.submit(commands)

    assert ze.event_host_synchronize(a) is SUCCESS
    assert ze.event_query_status(b) is NOT_READY
    assert clean.peek(destination) == 0
    ze.event_host_signal(b)
    assert ze.command_queue_synchronize(queue) is SUCCESS
    assert clean.value(destination) == 5


def test_06_a_wait_list_mixes_device_and_host_signals(clean):
    ze, commands, events, destination = clean.ze, clean.regular(), clean.events(10), clean.buffer()
    for event in events[:2]:
        ze.command_list_append_signal_event(commands, event)
    clean.copy(commands, destination, clean.host.malloc(b"\6" * 64), wait=events)
    queue = clean.submit(commands)

    for event in events[2:]:
        assert ze.command_queue_synchronize(queue, MS) is NOT_READY
        ze.event_host_signal(event)
    assert ze.command_queue_synchronize(queue) is SUCCESS
    assert clean.value(destination) == 6


def test_07_a_list_signals_waits_for_and_resets_an_event_repeatedly(clean):
    ze, commands, queue = clean.ze, clean.regular(), clean.queue()
    own, *others = events = clean.events(4)
    source, destination = clean.buffer(), clean.buffer()
    ze.command_list_append_signal_event(commands, own)
    ze.command_list_append_wait_on_events(commands, events)
    clean.copy(commands, destination, source)
    ze.command_list_append_event_reset(commands, own)

    for value in (1, 2, 3):
        clean.host.write(source, bytes([value]) * 64)
        clean.submit(commands, queue)
        for event in others:
            ze.event_host_signal(event)
        ze.command_queue_synchronize(queue)
        assert clean.statuses(events) == [NOT_READY, SUCCESS, SUCCESS, SUCCESS]
        assert clean.value(destination) == value
        for event in others:
            ze.event_host_reset(event)


def test_08_a_host_wait_expires_on_time(clean):
    event = clean.event()
    start_ns = clean.host.now_ns
    assert clean.ze.event_host_synchronize(event, 5 * MS) is NOT_READY
    assert clean.host.now_ns - start_ns == pytest.approx(5 * MS, rel=0.02)


def test_09_events_outlive_the_list_and_queue_that_signalled_them(clean):
    ze, events, total = clean.ze, clean.events(4), clean.buffer()
    for expected in (4, 8):
        commands = clean.regular()
        for index, event in enumerate(events):
            clean.launch(commands, ADD, total, 1, signal=event, wait=events[:index][-1:])
        queue = clean.submit(commands)
        ze.event_host_synchronize(events[-1])
        ze.command_list_reset(commands)
        ze.command_list_destroy(commands)
        ze.command_queue_destroy(queue)

        assert clean.statuses(events) == [SUCCESS] * 4
        assert clean.value(total) == expected
        for event in events:
            ze.event_host_reset(event)
        assert clean.statuses(events) == [NOT_READY] * 4


def test_10_every_device_can_wait_for_an_event_of_a_shared_pool(schedule):
    rig = Rig(schedule, "pvc:3")
    event = rig.event(flags=0, devices=rig.devices)
    lists = [rig.immediate(device=device) for device in rig.devices]
    totals = [rig.buffer() for _ in lists]
    rig.ze.command_list_append_signal_event(lists[0], event)
    for commands, total in zip(lists, totals, strict=True):
        rig.launch(commands, ADD, total, 7, wait=[event])

    assert [rig.ze.command_list_host_synchronize(commands) for commands in lists] == [SUCCESS] * 3
    assert [rig.value(total) for total in totals] == [7] * 3
    assert rig.findings == []


def test_11_a_kernel_has_timestamps_above_zero(clean):
    event = clean.timestamp_event()
    clean.launch(clean.immediate(), ADD, clean.buffer(), 1, signal=event)
    clean.ze.event_host_synchronize(event)
    assert min(clean.ze.event_query_kernel_timestamp(event)) > 0
