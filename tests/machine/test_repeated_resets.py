"""One event that is signalled and reset over and over, with all of it queued at once."""

import pytest
from finding_rig import each_twin

from l0sim import Machine

ROUNDS = 200


@each_twin
@pytest.mark.parametrize("schedule", ["timed", "lazy"])
def test_a_reset_is_judged_behind_a_long_backlog(schedule, right):
    machine = Machine("pvc", schedule)
    ze = machine.ze
    context, device = ze.context_create(), ze.device_get()[0]
    pool = ze.event_pool_create(context, 2, 1)
    ping, pong = (ze.event_create(pool, index) for index in range(2))
    one, other, third = (ze.command_list_create_immediate(context, device) for _ in range(3))
    for command_list, awaited, answer in ((one, ping, pong), (other, pong, ping)):
        for _ in range(ROUNDS):
            ze.command_list_append_wait_on_events(command_list, [awaited])
            ze.command_list_append_event_reset(command_list, awaited)
            ze.command_list_append_signal_event(command_list, answer)
    if not right:
        ze.command_list_append_wait_on_events(third, [ping])
    ze.event_host_signal(ping)
    ze.command_list_host_synchronize(other)
    assert [each.rule for each in machine.findings] == ["ZE-EVENT-RESET-IN-USE"] * (not right)
