"""Counter-based events, and the regular events that the driver turns into them."""

import pytest
from ze_rig import MS, NOT_READY, SUCCESS, Rig, refused

from l0sim import CounterFlag, ZeResult


def signal_behind_a_gate(rig, event):
    gate = rig.event()
    rig.ze.command_list_append_barrier(rig.immediate(in_order=True), event, [gate])
    return gate


def waiter_on(rig, event):
    commands = rig.immediate()
    rig.ze.command_list_append_wait_on_events(commands, [event])
    return commands


def test_it_is_born_complete(clean):
    event = clean.event(counter_based=0)
    assert clean.ze.event_query_status(event) is SUCCESS
    assert clean.ze.command_list_host_synchronize(waiter_on(clean, event)) is SUCCESS


def test_each_append_makes_it_not_ready_again(clean):
    event = clean.event(counter_based=0)
    for _ in range(3):
        gate = signal_behind_a_gate(clean, event)
        assert clean.ze.event_query_status(event) is NOT_READY
        clean.ze.event_host_signal(gate)
        assert clean.ze.event_host_synchronize(event) is SUCCESS


def test_a_waiter_keeps_the_signal_that_was_bound_at_its_append(clean):
    ze, event = clean.ze, clean.event(counter_based=0)
    first_gate = signal_behind_a_gate(clean, event)
    early = waiter_on(clean, event)
    second_gate = signal_behind_a_gate(clean, event)
    late = waiter_on(clean, event)
    ze.event_destroy(event)

    ze.event_host_signal(second_gate)
    assert ze.command_list_host_synchronize(late) is SUCCESS
    assert ze.command_list_host_synchronize(early, 50 * MS) is NOT_READY
    ze.event_host_signal(first_gate)
    assert ze.command_list_host_synchronize(early) is SUCCESS


def test_each_execution_of_a_regular_list_rearms_it(clean):
    ze, event, gate = clean.ze, clean.event(counter_based=CounterFlag.NON_IMMEDIATE), clean.event()
    commands, queue = clean.regular(in_order=True), clean.queue()
    ze.command_list_append_barrier(commands, event, [gate])
    for _ in range(2):
        clean.submit(commands, queue)
        assert ze.event_host_synchronize(event, MS) is NOT_READY
        ze.event_host_signal(gate)
        assert ze.event_host_synchronize(event) is SUCCESS
        ze.event_host_reset(gate)


def signalled_in_order(rig):
    event = rig.event()
    rig.ze.command_list_append_signal_event(rig.immediate(in_order=True), event)
    rig.ze.event_host_synchronize(event)
    return event


def test_an_in_order_immediate_list_makes_a_regular_event_a_counter_until_its_reset(rig):
    event = signalled_in_order(rig)
    refused(ZeResult.UNSUPPORTED_FEATURE, rig.ze.event_host_signal, event)
    rig.ze.event_host_reset(event)
    assert rig.ze.event_query_status(event) is NOT_READY
    rig.ze.event_host_signal(event)
    rig.found("ZE-CB-HOST-SIGNAL", "which an in-order immediate list made counter-based")


def test_dg2_does_not():
    rig = Rig(device="dg2")
    rig.ze.event_host_signal(signalled_in_order(rig))
    assert rig.findings == []


@pytest.mark.parametrize(("device", "severity"), [("pvc", "warning"), ("dg2", "error")])
def test_an_early_reset_of_an_implicit_counter_only_breaks_the_specification(device, severity):
    rig = Rig(device=device)
    event = rig.event()
    signal_behind_a_gate(rig, event)
    rig.ze.event_host_reset(event)
    rig.found("ZE-EVENT-RESET-IN-USE", severity=severity)


def test_a_device_wait_that_came_first_is_released_by_an_implicit_counter(clean):
    event = clean.event()
    waiter = waiter_on(clean, event)
    clean.ze.event_host_signal(signal_behind_a_gate(clean, event))
    assert clean.ze.command_list_host_synchronize(waiter) is SUCCESS


def test_so_is_a_host_wait(clean):
    event = clean.event()
    waiter = clean.host.spawn(clean.ze.event_host_synchronize, event)
    clean.host.sleep(10 * MS)
    clean.ze.command_list_append_signal_event(clean.immediate(in_order=True), event)
    assert clean.host.join(waiter) is SUCCESS


def test_a_wait_in_a_regular_list_makes_the_event_regular_again(clean):
    event, commands = signalled_in_order(clean), clean.regular()
    clean.ze.command_list_append_wait_on_events(commands, [event])
    clean.ze.event_host_reset(event)
    queue = clean.submit(commands)
    assert clean.ze.command_queue_synchronize(queue, 50 * MS) is NOT_READY
    clean.ze.event_host_signal(event)
    assert clean.ze.command_queue_synchronize(queue) is SUCCESS
