"""Which appended signals and resets wait for the earlier work of an out-of-order list."""

import pytest
from ze_rig import COMPUTE, MAIN_COPY, Rig

from l0sim import EventPoolFlag, EventScope

STAMPED = EventPoolFlag.HOST_VISIBLE | EventPoolFlag.KERNEL_TIMESTAMP
KINDS = {
    "plain": (False, COMPUTE, {}, {}),
    "wait scope": (False, COMPUTE, {}, {"wait_scope": EventScope.HOST}),
    "narrowest signal scope": (True, COMPUTE, {}, {"signal_scope": EventScope.SUBDEVICE}),
    "host scope": (True, COMPUTE, {}, {"signal_scope": EventScope.HOST}),
    "timestamps": (True, COMPUTE, {"flags": STAMPED}, {}),
    "plain on a copy engine": (True, MAIN_COPY, {}, {}),
}


@pytest.fixture(params=KINDS)
def kind(request, rig):
    is_barrier, ordinal, pool, scopes = KINDS[request.param]
    return is_barrier, ordinal, rig.ze.event_create(rig.pool(**pool), 0, **scopes)


def rules_of(rig):
    return [finding.rule for finding in rig.findings]


@pytest.mark.parametrize("regular", [False, True])
def test_a_signal_covers_earlier_work_only_if_it_is_a_flush(rig, kind, regular):
    is_barrier, ordinal, event = kind
    commands, data = (rig.regular if regular else rig.immediate)(ordinal), rig.buffer()
    rig.fill(commands, data, 7)
    rig.ze.command_list_append_signal_event(commands, event)
    if regular:
        rig.submit(commands, rig.queue(ordinal))
    rig.ze.event_host_synchronize(event)
    assert rig.value(data) == 7 or not is_barrier
    assert rules_of(rig) == ["ZE-MEM-RACE"] * (not is_barrier)


def test_so_does_a_reset(rig, kind):
    is_barrier, ordinal, event = kind
    commands = rig.immediate(ordinal)
    rig.fill(commands, rig.buffer(), signal=event)
    rig.ze.command_list_append_event_reset(commands, event)
    rig.ze.command_list_host_synchronize(commands)
    assert rules_of(rig) == ["ZE-EVENT-RESET-IN-USE"] * (not is_barrier)


def test_the_signal_of_a_fill_covers_only_that_fill(rig, kind):
    _, ordinal, event = kind
    commands, data = rig.immediate(ordinal), rig.buffer()
    rig.fill(commands, data)
    rig.fill(commands, rig.buffer(), signal=event)
    rig.ze.event_host_synchronize(event)
    rig.value(data)
    assert rules_of(rig) == ["ZE-MEM-RACE"]


@pytest.mark.parametrize("order", ["none", "barrier", "wait", "host wait"])
def test_a_pedantic_machine_warns_where_only_the_driver_gives_that_order(schedule, order):
    rig = Rig(schedule, pedantic=True)
    ze, commands, pool = rig.ze, rig.immediate(), rig.pool(2)
    filled, event = (ze.event_create(pool, index, EventScope.HOST) for index in range(2))
    rig.fill(commands, rig.buffer(), signal=filled)
    if order == "barrier":
        ze.command_list_append_barrier(commands)
    elif order == "wait":
        ze.command_list_append_wait_on_events(commands, [filled])
    elif order == "host wait":
        ze.event_host_synchronize(filled)
    ze.command_list_append_signal_event(commands, event)
    if order == "none":
        rig.found("ZE-SIGNAL-ORDER", "follows the fill in list[0] only", severity="warning")
    else:
        assert rig.findings == []
