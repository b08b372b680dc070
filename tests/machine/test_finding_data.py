"""A finding's sides, objects and blame."""

import pytest
from ze_rig import MAIN_COPY, Rig, hangs

from l0sim import Holdings


def sides(finding):
    return [(side.role, side.call.function) for side in finding.sides]


def test_a_race_has_both_sides_and_its_memory(rig):
    buffer = rig.buffer()
    rig.fill(rig.immediate(), buffer)
    rig.copy(rig.immediate(MAIN_COPY), rig.buffer(), buffer)
    finding = rig.found("ZE-MEM-RACE")
    assert sides(finding) == [
        ("first", "zeCommandListAppendMemoryFill"),
        ("second", "zeCommandListAppendMemoryCopy"),
    ]
    assert (finding.objects, finding.blame) == (("shared[0]", "list[0]", "list[1]"), "program")
    assert finding.source.file.endswith("ze_rig.py")


@pytest.mark.parametrize(
    ("adapter_does", "blame"), [(0, "program"), (1, "unknown"), (2, "adapter")]
)
def test_a_reset_in_use_is_blamed_on_whoever_made_both_calls(rig, adapter_does, blame):
    commands, buffer, event = rig.immediate(), rig.buffer(), rig.event()
    if adapter_does == 2:
        rig.act_as_an_adapter(Holdings())
    rig.fill(commands, buffer, signal=event)
    if adapter_does == 1:
        rig.act_as_an_adapter(Holdings())
    rig.ze.event_host_reset(event)
    finding = rig.found("ZE-EVENT-RESET-IN-USE")
    assert (finding.blame, finding.objects) == (blame, ("ze_event[0]",))


def test_a_read_that_races_with_an_adapters_work_is_not_called_the_programs_fault(rig):
    commands, buffer = rig.immediate(), rig.buffer()
    rig.act_as_an_adapter(Holdings())
    rig.fill(commands, buffer)
    rig.host.current_thread.call = None
    rig.value(buffer)
    assert rig.found("ZE-MEM-RACE").blame == "unknown"


def test_a_hang_has_a_side_for_each_call_in_its_chain(rig):
    first, second = rig.events(2)
    rig.ze.event_host_reset(first)
    rig.fill(rig.immediate(), rig.buffer(), signal=second, wait=[first])
    hangs(rig.ze.event_host_synchronize, second)
    finding = rig.found("ZE-EVENT-NEVER-SIGNALLED")
    assert sides(finding) == [
        ("waiting", "zeEventHostSynchronize"),
        ("signaller", "zeCommandListAppendMemoryFill"),
        ("reset", "zeEventHostReset"),
    ]
    assert (finding.objects, finding.blame) == (("ze_event[1]", "ze_event[0]"), "program")


def test_an_injected_stall_is_nobodys_fault():
    rig = Rig(faults=["stall:1"])
    commands = rig.immediate()
    rig.fill(commands, rig.buffer())
    hangs(rig.ze.command_list_host_synchronize, commands)
    assert rig.found("ZE-ENGINE-STALLED").blame == "unknown"
