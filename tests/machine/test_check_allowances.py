"""What command buffers may keep, events that two processes share, and a flag's long backlog."""

import pytest
from finding_rig import each_twin
from ze_rig import Rig

from l0sim import EventPoolFlag, Holdings
from l0sim.checks.begun import BegunUsers

PER_QUEUE = 128


def adapter(**holdings):
    rig = Rig("eager", moves_bytes=False)
    rig.holdings = Holdings(**holdings)
    rig.act_as_an_adapter(rig.holdings)
    return rig


def allowed(rig, make):
    """Return how many can be made with no finding."""
    for count in range(1000):
        rig.begin_a_call()
        make()
        if rig.findings:
            return count
    return None


def test_the_most_command_buffers_that_there_ever_were_may_keep_three_lists_each():
    rig = adapter(recordings=5)
    rig.queue()
    rig.holdings.recordings = 0
    assert allowed(rig, rig.regular) == PER_QUEUE + 5 * 3


def test_and_a_fence_for_each_queue():
    rig = adapter(recordings=5, queues=2)
    queue = rig.queue()
    assert allowed(rig, lambda: rig.ze.fence_create(queue)) == 3 * PER_QUEUE + 5 * 2


@pytest.mark.parametrize(
    ("recordings", "fate", "demand"),
    [(0, None, 4), (2, None, 3 + 4), (2, "reset", 4), (2, "destroy", 4)],
)
def test_with_command_buffers_the_commands_of_all_regular_lists_are_demand(
    recordings, fate, demand
):
    rig = adapter(recordings=recordings)
    first, second = rig.regular(), rig.regular()
    for _ in range(3):
        rig.ze.command_list_append_barrier(first)
    if fate:
        getattr(rig.ze, f"command_list_{fate}")(first)
    for _ in range(4):
        rig.ze.command_list_append_barrier(second)
    demand += bool(recordings)  # Among all of them, the one that is being appended counts twice.
    assert allowed(rig, rig.queue) == demand + PER_QUEUE + recordings * 3


@each_twin
def test_an_ipc_event_may_be_destroyed_while_only_another_context_uses_its_slot(right):
    rig = Rig("lazy")
    event = rig.event(flags=EventPoolFlag.HOST_VISIBLE | EventPoolFlag.IPC)
    if right:
        rig.context = rig.ze.context_create()
    rig.ze.command_list_append_signal_event(rig.immediate(), event)
    rig.ze.event_destroy(event)
    errors = [finding.rule for finding in rig.findings if finding.severity == "error"]
    assert errors == ["ZE-EVENT-DESTROY-IN-USE"] * (not right)


@pytest.mark.parametrize("rounds", [3, 50])
def test_the_users_of_a_flag_that_have_begun_are_known_behind_any_backlog(rounds):
    rig, begun = Rig("eager"), BegunUsers()
    event, lists, gates = rig.event(), (rig.immediate(), rig.immediate()), rig.events(4)
    for turn, gate in enumerate(gates):
        rig.ze.command_list_append_wait_on_events(lists[turn % 2], [gate])
        for _ in range(rounds):
            rig.ze.command_list_append_signal_event(lists[turn % 2], event)
    users = list(event.flag.users)

    def turns():
        found = sorted(users.index(user) for user in begun.of(event.flag))
        assert len(found) == rounds * len({index // rounds for index in found})
        return [index // rounds for index in found[::rounds]]

    assert turns() == []
    rig.ze.event_host_signal(gates[1])
    assert turns() == [1]
    rig.ze.event_host_signal(gates[3])
    assert turns() == [1, 3]
    rig.ze.event_host_signal(gates[0])
    rig.ze.command_list_host_synchronize(lists[1])
    assert turns() == [0]
