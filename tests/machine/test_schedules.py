"""The four schedules, and what none of them may change."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ze_rig import ADD, MS, NOT_READY, SUCCESS, Rig, spin

from l0sim import InputError, KernelCode, Machine


@pytest.mark.parametrize(
    ("schedule", "seen"), [("eager", [1, 1, 1]), ("timed", [0, 1, 1]), ("lazy", [0, 0, 1])]
)
def test_bytes_move_at_once_in_time_or_on_demand(schedule, seen):
    rig = Rig(schedule)
    commands, buffer = rig.immediate(), rig.buffer()
    rig.fill(commands, buffer)
    log = [rig.peek(buffer)]
    rig.host.sleep(MS)
    log.append(rig.peek(buffer))
    rig.ze.command_list_host_synchronize(commands)
    assert [*log, rig.peek(buffer)] == seen


def test_lazy_runs_only_what_the_wait_needs():
    rig = Rig("lazy")
    commands, event, buffers = rig.immediate(), rig.event(), [rig.buffer() for _ in range(3)]
    for buffer, signal in zip(buffers, [None, event, None], strict=True):
        rig.fill(commands, buffer, signal=signal)
    rig.ze.event_host_synchronize(event)
    assert [rig.peek(buffer) for buffer in buffers] == [0, 1, 0]


def test_lazy_takes_repeated_polling_as_need():
    rig = Rig("lazy")
    event = rig.event()
    rig.fill(rig.immediate(), rig.buffer(), signal=event)
    assert rig.statuses([event] * 3) == [NOT_READY, NOT_READY, SUCCESS]


def race(schedule):
    """Return who ended when, of eight unordered kernels from two threads."""
    rig, log = Rig(schedule), []
    note = KernelCode("note", lambda n: log.append((n, rig.host.now_ns)))

    def work(numbers):
        commands = rig.immediate()
        for number in numbers:
            rig.launch(commands, note, number)
        rig.ze.command_list_host_synchronize(commands)

    rig.host.spawn(work, range(4))
    work(range(4, 8))
    rig.machine.join_threads()
    return log


def test_a_schedule_repeats_itself_exactly(schedule):
    assert race(schedule) == race(schedule)


def test_seeds_give_different_orders():
    orders = {tuple(number for number, _ in race(f"random:{seed}")) for seed in range(10)}
    assert len(orders) > 5
    assert all(sorted(order) == list(range(8)) for order in orders)


@pytest.mark.parametrize("name", ["fast", "random", "random:", "random:-1", "random:1.5", ""])
def test_an_unknown_schedule_lists_the_valid_ones(name):
    with pytest.raises(InputError, match="Valid: timed, eager, lazy, random:SEED"):
        Machine(schedule=name)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    schedule=st.sampled_from(["timed", "eager", "lazy"]) | st.integers(0).map("random:{}".format),
    steps=st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=12),
    wait=st.sampled_from(["block", "poll", "timeout"]),
)
def test_chains_of_events_from_any_threads_give_one_result(schedule, steps, wait):
    rig, order = Rig(schedule), []
    ze, events = rig.ze, rig.events(len(steps))
    total, note = rig.buffer(), KernelCode("note", order.append)

    def work(thread):
        lists = [rig.immediate(in_order=n % 2) for n in range(4)]
        for step, (choice, owner) in enumerate(steps):
            if owner == thread:
                rig.launch(lists[choice], ADD, total, 1, wait=events[:step][-1:])
                ze.command_list_append_barrier(lists[choice])
                rig.launch(lists[choice], note, step, signal=events[step])

    for thread in range(3):
        rig.host.spawn(work, thread)

    def query(event):
        rig.host.sleep(MS // 10)
        return ze.event_host_synchronize(event, 0 if wait == "poll" else 700)

    spin(ze.event_host_synchronize if wait == "block" else query, events[-1])
    assert order == list(range(len(steps)))
    assert rig.value(total) == len(steps)
    assert rig.findings == []
