"""All that the findings on an open order and on a pending write tell, and where each one ends."""

import pytest
from finding_rig import each_twin, tells
from ze_rig import Rig

from l0sim import EventScope


@pytest.fixture
def pedant():
    return Rig("lazy", pedantic=True)


def scoped_event(rig):
    return rig.ze.event_create(rig.pool(), 0, EventScope.HOST)


@each_twin
@pytest.mark.parametrize(
    ("kind", "method", "function"),
    [("signal", "signal_event", "SignalEvent"), ("reset", "event_reset", "EventReset")],
)
def test_a_signal_or_a_reset_names_the_oldest_work_that_its_list_has_not_waited_for(
    pedant, right, kind, method, function
):
    rig, commands = pedant, pedant.immediate(in_order=right)
    rig.copy(commands, rig.buffer(), rig.buffer())
    rig.fill(commands, rig.buffer())
    for _ in range(2):  # The second follows the barrier of the first.
        getattr(rig.ze, f"command_list_append_{method}")(commands, scoped_event(rig))
    found = [
        (each.rule, each.count, each.message, each.sides[0].call.function) for each in rig.findings
    ]
    message = (
        f"zeCommandListAppend{function} follows the copy in list[0] only as the driver puts a "
        f"barrier before this {kind}"
    )
    assert found == [("ZE-SIGNAL-ORDER", 1, message, "zeCommandListAppendMemoryCopy")] * (not right)


@pytest.mark.parametrize("waiter", ["the list", "the host"])
def test_a_wait_for_the_oldest_work_leaves_the_rest_open(pedant, waiter):
    rig, commands, copied = pedant, pedant.immediate(), scoped_event(pedant)
    rig.copy(commands, rig.buffer(), rig.buffer(), signal=copied)
    rig.fill(commands, rig.buffer())
    if waiter == "the host":
        rig.ze.event_host_synchronize(copied)
    else:
        rig.ze.command_list_append_wait_on_events(commands, [scoped_event(rig), copied])
    rig.ze.command_list_append_signal_event(commands, scoped_event(rig))
    rig.found("ZE-SIGNAL-ORDER", "follows the fill in list[0]", severity="warning")


@each_twin
def test_a_reset_of_a_list_forgets_its_work_and_no_other_lists(pedant, right):
    rig, commands, other = pedant, pedant.regular(), pedant.regular()
    rig.fill(commands, rig.buffer())
    rig.ze.command_list_reset(commands if right else other)
    rig.ze.command_list_append_signal_event(commands, scoped_event(rig))
    assert [finding.rule for finding in rig.findings] == ["ZE-SIGNAL-ORDER"] * (not right)


def stamp(rig, commands, event):
    rig.under("urEnqueueTimestampRecordingExp")
    rig.ze.command_list_append_write_global_timestamp(commands, rig.host.malloc(8), event)


@each_twin
def test_a_pending_write_is_told_with_its_event_its_list_and_its_append(right):
    rig = Rig("lazy")
    commands, event = rig.immediate(in_order=True), rig.counter()
    stamp(rig, commands, event)
    if right:
        rig.ze.event_host_synchronize(event)
    rig.under("urEventRelease", 2)
    rig.ze.event_destroy(event)
    tells(
        rig.machine,
        """
        error ZE-EVENT-WRITE-PENDING, blame adapter, about ze_event[0], list[0]
        zeEventDestroy, under urEventRelease(), destroyed ze_event[0] while the write of the
            timestamp in list[0] is pending
        The timestamp in list[0] is running.
        [appended] It was appended by urEnqueueTimestampRecordingExp() at app.py:1.
        The device writes it into the adapter's event, whoever has that by then.
        """,
        unless=right,
    )


def pending_writes(rig):
    return [(f.message, f.count) for f in rig.findings if f.rule == "ZE-EVENT-WRITE-PENDING"]


def test_a_reset_under_a_query_of_timestamps_is_told_once():
    rig = Rig("lazy")
    commands, event = rig.immediate(in_order=True), rig.event()
    rig.under("urEventGetProfilingInfo")
    rig.ze.command_list_append_query_kernel_timestamps(
        commands, [(rig.timestamp_event(), rig.buffer())], signal=event
    )
    for _ in range(2):
        rig.ze.event_host_reset(event)
    message = (
        "zeEventHostReset, under urEventGetProfilingInfo(), reset ze_event[0] while the write of "
        "the timestamp query in list[0] is pending"
    )
    assert pending_writes(rig) == [(message, 1)]


@pytest.mark.parametrize("own", ["neither", "the write", "the destruction"])
def test_it_is_a_finding_only_if_the_adapter_made_both_calls(own):
    rig = Rig("lazy")
    commands, event = rig.immediate(in_order=True), rig.counter()
    rig.under(None if own == "the write" else "urEnqueueTimestampRecordingExp")
    rig.ze.command_list_append_write_global_timestamp(commands, rig.host.malloc(8), event)
    rig.under(None if own == "the destruction" else "urEventRelease")
    rig.ze.event_destroy(event)
    assert len(pending_writes(rig)) == (own == "neither")


@each_twin
def test_a_write_that_is_not_submitted_ends_with_its_list(right):
    rig = Rig("lazy")
    batch, other, event = rig.regular(in_order=True), rig.regular(), rig.graph_event()
    stamp(rig, batch, event)
    rig.ze.command_list_destroy(batch if right else other)
    rig.ze.event_destroy(event)
    assert len(pending_writes(rig)) == (not right)


def test_other_events_come_and_go_while_a_write_is_pending():
    rig = Rig("lazy")
    commands, event = rig.immediate(in_order=True), rig.counter()
    stamp(rig, commands, event)
    rig.fill(commands, rig.buffer(), signal=rig.counter())
    rig.ze.event_destroy(rig.counter())
    rig.ze.event_destroy(rig.event())
    assert rig.findings == []
    rig.ze.event_destroy(event)
    assert len(pending_writes(rig)) == 1


def test_a_plain_event_that_was_reset_has_no_write_left():
    rig = Rig("lazy")
    commands, event = rig.immediate(), rig.event()
    stamp(rig, commands, event)
    rig.ze.event_host_reset(event)
    rig.fill(commands, rig.buffer(), signal=event)
    assert [finding.rule for finding in rig.findings] == ["ZE-EVENT-RESET-IN-USE"]
