"""The counts of what the program holds, which the census and the growth check are given."""

import pytest
from player_rig import Player
from ur_rig import BATCHED, PROFILING

from adapter import Event, Queue
from adapter.api.handles import Buffer, CommandBuffer
from adapter.contract.records import Role


@pytest.fixture
def rig():
    return Player()


def counted(rig, kind, unit="objects"):
    """Return the level, the peak, and what is left of each line that made some."""
    gauge = rig.machine.registry.census.gauges()["program", kind, unit]
    return gauge.level, gauge.peak, {where[1]: has for (_, where), has in gauge.by_maker.items()}


@pytest.mark.parametrize("kind", [Event, Queue, Buffer, CommandBuffer])
def test_a_handle_counts_once_from_its_making_to_its_last_release(rig, kind):
    first, second, _ = (rig.make(kind, at=line) for line in (5, 6, 7))
    rig.do("urRetain", Role.RETAIN, second)
    rig.release(first, second)
    assert counted(rig, kind.kind) == (2, 3, {6: 1, 7: 1})


def test_events_alone_do_not_pile_up_uncounted(rig):
    census, waiting = rig.machine.registry.census, []
    census.catch_up()
    for _ in range(census.BATCH + 1):
        rig.make(Event)
        waiting.append(len(census.changes))
    assert waiting == [*range(1, census.BATCH + 1), 0]


def test_the_bytes_of_buffers_leave_out_sub_buffers_and_those_of_no_known_size(rig):
    whole, other = rig.make(Buffer, at=5, size=100), rig.make(Buffer, at=6, size=30)
    rig.make(Buffer, at=7, size=10, parent=whole), rig.make(Buffer, at=8)
    rig.release(other)
    assert counted(rig, "buffer", "bytes") == (100, 130, {5: 100})
    assert counted(rig, "buffer") == (3, 4, {5: 1, 7: 1, 8: 1})


@pytest.mark.parametrize(
    ("taking", "giving"),
    [(Role.ALLOCATION, Role.FREE), (Role.ORDERED_ALLOCATION, Role.ORDERED_FREE)],
)
def test_usm_counts_by_blocks_and_by_bytes(rig, taking, giving):
    queue, first, second = rig.ur_queue(), rig.buffer(), rig.buffer()
    rig.do("urAlloc", taking, queue, 5, operand=10, result=first)
    rig.do("urAlloc", taking, queue, 6, operand=30, result=second)
    rig.do("urFree", giving, queue, operand=first)
    assert counted(rig, "usm") == (1, 2, {6: 1})
    assert counted(rig, "usm", "bytes") == (30, 40, {6: 30})


def test_an_address_that_is_handed_out_again_was_freed_unseen(rig):
    rig.allocate(rig.allocate(rig.buffer(), 10, at=5), 30, at=6)
    rig.allocate(None, 50, at=7)
    assert counted(rig, "usm", "bytes") == (30, 30, {6: 30})


def test_the_growth_check_knows_of_command_buffers_and_of_all_flags_that_queues_had(rig):
    rig.make(Queue)
    assert rig.holdings.queue_flags == 0
    commands = [rig.make(CommandBuffer) for _ in range(3)]
    rig.release(rig.ur_queue(BATCHED), rig.ur_queue(PROFILING), commands[0])
    assert (rig.holdings.recordings, rig.holdings.queues) == (2, 1)
    assert rig.holdings.queue_flags == BATCHED | PROFILING
