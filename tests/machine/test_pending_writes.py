"""An adapter's event is not reused, reset or destroyed while the device has yet to write to it."""

import pytest

from l0sim import Call

RULE = "ZE-EVENT-WRITE-PENDING"


def record(rig, commands, event, by="urEnqueueTimestampRecordingExp"):
    rig.host.current_thread.call = by and Call(by, None, ("app.py", 1))
    rig.ze.command_list_append_write_global_timestamp(commands, rig.host.malloc(8), event)


ENDINGS = {
    "gave ze_event[0] to another command": record,
    "destroyed ze_event[0]": lambda rig, _, event: rig.ze.event_destroy(event),
}


@pytest.mark.parametrize("deed", ENDINGS)
def test_a_counter_is_kept_until_its_timestamp_is_written(rig, twin, deed):
    commands, event = rig.immediate(in_order=True), rig.counter()
    record(rig, commands, event)
    rig.host.sleep(10**6)
    if twin.right:
        rig.ze.event_host_synchronize(event)
    ENDINGS[deed](rig, commands, event)
    twin.expect(RULE, deed, "the timestamp in list[0]", "app.py:1")


def test_any_command_reuses_it_but_only_a_timestamp_writes_to_it(rig, twin):
    commands, event = rig.immediate(in_order=True), rig.counter()
    rig.host.current_thread.call = Call("urEnqueueUSMFill", None, ("app.py", 1))
    rig.fill(commands, rig.buffer(), signal=event)
    if not twin.right:
        record(rig, commands, event)
    rig.fill(commands, rig.buffer(), signal=event)
    twin.expect(RULE, "zeCommandListAppendMemoryFill")


@pytest.mark.parametrize(("in_order", "rule"), [(True, RULE), (False, "ZE-EVENT-RESET-IN-USE")])
def test_an_early_reset_is_one_error(rig, in_order, rule):
    event = rig.event()
    record(rig, rig.immediate(in_order=in_order), event)
    rig.ze.event_host_reset(event)
    assert [finding.rule for finding in rig.findings if finding.severity == "error"] == [rule]


def test_a_write_that_is_not_submitted_is_pending_until_its_list_is_reset(rig, twin):
    batch, event = rig.regular(in_order=True), rig.graph_event()
    record(rig, batch, event)
    if twin.right:
        rig.ze.command_list_reset(batch)
    record(rig, batch, event)
    twin.expect(RULE, "was never submitted")


def test_a_program_may_record_one_counter_over_and_over(clean):
    commands, event = clean.immediate(in_order=True), clean.counter()
    for _ in range(3):
        record(clean, commands, event, by=None)
