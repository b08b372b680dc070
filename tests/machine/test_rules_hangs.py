"""A hang ends the run, with the chain of who waits for what."""

from functools import partial

import pytest
from ze_rig import MS, SUCCESS, Rig, hangs, spin

from l0sim import Hang, KernelCode


def chain_behind_a_gate(rig):
    gate, middle, last = rig.events(3)
    first, second = rig.immediate(), rig.immediate()
    rig.fill(first, rig.buffer(), signal=middle, wait=[gate])
    rig.ze.command_list_append_wait_on_events(second, [middle])
    rig.ze.command_list_append_signal_event(second, last)
    return gate, last


CHAIN = (
    "ze_event[2] is signalled by the signal in list[1]",
    "It is queued behind the wait in list[1]",
    "That wait waits for ze_event[1]",
    "ze_event[1] is signalled by the fill in list[0]",
    "That fill waits for ze_event[0]",
    "ze_event[0] is never signalled",
)


def test_a_chain_ends_at_the_event_that_is_never_signalled(rig):
    _, last = chain_behind_a_gate(rig)
    hangs(rig.ze.event_host_synchronize, last)
    start = "zeEventHostSynchronize(ze_event[2]) can never return", "thread[0] waits"
    rig.found("ZE-EVENT-NEVER-SIGNALLED", *start, *CHAIN)


def test_the_same_chain_ends_once_a_sleeping_thread_opens_the_gate(clean):
    gate, last = chain_behind_a_gate(clean)
    clean.host.spawn(lambda: (clean.host.sleep(900 * MS), clean.ze.event_host_signal(gate)))
    assert clean.ze.event_host_synchronize(last) is SUCCESS


def test_a_lost_signal_names_the_reset(rig):
    event = rig.event()
    rig.ze.event_host_signal(event)
    rig.ze.event_host_reset(event)
    hangs(rig.ze.event_host_synchronize, event)
    rig.found("ZE-EVENT-NEVER-SIGNALLED", "since zeEventHostReset(ze_event[0]) at", "reset it")


def test_work_that_can_end_is_not_blamed(rig):
    commands = rig.immediate(in_order=True)
    rig.fill(commands, rig.buffer())
    rig.copy(commands, rig.buffer(), rig.buffer(), wait=[rig.event()])
    rig.fill(rig.immediate(), rig.buffer())
    hangs(rig.ze.command_list_host_synchronize, commands)
    finding = rig.found("ZE-EVENT-NEVER-SIGNALLED", "That copy waits for ze_event[0]")
    assert "fill" not in str(finding.details)


@pytest.mark.parametrize("state", ["still open and", "closed but"])
def test_the_signal_is_in_a_list_that_was_never_submitted(rig, state):
    commands, event = rig.regular(), rig.event()
    rig.fill(commands, rig.buffer(), signal=event)
    if state == "closed but":
        rig.ze.command_list_close(commands)
    hangs(rig.ze.event_host_synchronize, event)
    rig.found("ZE-LIST-NEVER-SUBMITTED", f"in list[0], which is {state} was never submitted")


def test_the_same_list_may_be_submitted_after_the_wait_began(clean):
    commands, event = clean.regular(), clean.event()
    clean.fill(commands, clean.buffer(), signal=event)
    clean.host.spawn(clean.submit, commands)
    assert clean.ze.event_host_synchronize(event) is SUCCESS


def test_two_lists_wait_for_each_other(rig):
    a, b = rig.events(2)
    rig.ze.command_list_append_barrier(rig.immediate(), a, [b])
    rig.ze.command_list_append_barrier(rig.immediate(), b, [a])
    hangs(rig.ze.event_host_synchronize, a)
    rig.found("ZE-EVENT-CYCLE", "list[0]", "for ze_event[1]", "list[1]", "for ze_event[0]", "cycle")


def test_a_wait_ahead_of_its_signal_on_one_list_is_a_cycle(rig):
    queue, commands, event = rig.queue(), rig.regular(), rig.event()
    fence = rig.ze.fence_create(queue)
    rig.ze.command_list_append_wait_on_events(commands, [event])
    rig.ze.command_list_append_signal_event(commands, event)
    rig.submit(commands, queue, fence)
    hangs(rig.ze.fence_host_synchronize, fence)
    rig.found("ZE-EVENT-CYCLE", "fence[0]", "queued behind the wait", "the signal", "cycle")


def test_a_wait_ahead_of_its_signal_on_another_list_is_not(clean):
    waiter, event = clean.immediate(), clean.event()
    clean.ze.command_list_append_wait_on_events(waiter, [event])
    clean.ze.command_list_append_signal_event(clean.immediate(), event)
    assert clean.ze.command_list_host_synchronize(waiter) is SUCCESS


def test_a_long_chain_is_cut_in_the_middle():
    rig = Rig()
    events = rig.events(50)
    for n in range(49):
        rig.ze.command_list_append_barrier(rig.immediate(), events[n + 1], [events[n]])
    hangs(rig.ze.event_host_synchronize, events[-1])
    rig.found("ZE-EVENT-NEVER-SIGNALLED", "(76 more links)", "ze_event[0] is never signalled")


def take_both(host, first, second):
    with first:
        host.sleep(10 * MS)
        with second:
            return "done"


def test_locks_taken_in_opposite_orders_deadlock(rig):
    a, b = rig.host.lock("a"), rig.host.lock("b")
    rig.host.spawn(take_both, rig.host, a, b, name="left")
    rig.host.spawn(take_both, rig.host, b, a, name="right")
    hangs(rig.machine.join_threads)
    chain = "left waits for b", "b is held by right", "right waits for a", "a is held by left"
    assert rig.found("HOST-DEADLOCK", *chain, "cycle").count == 1


def test_locks_taken_in_one_order_do_not(clean):
    host, a, b = clean.host, clean.host.lock(), clean.host.lock()
    threads = [host.spawn(take_both, host, a, b) for _ in range(2)]
    assert [host.join(thread) for thread in threads] == ["done", "done"]


def test_a_lock_is_not_re_entrant(rig):
    lock = rig.host.lock()
    hangs(take_both, rig.host, lock, lock)
    rig.found("HOST-DEADLOCK", "thread[0] waits for lock[0]", "held by thread[0]")


def test_a_thread_ends_with_a_lock_held(rig):
    lock = rig.host.lock()
    rig.host.join(rig.host.spawn(lock.acquire))
    hangs(lock.acquire)
    rig.found("HOST-DEADLOCK", "thread[1] has ended without releasing it")


def test_threads_stuck_behind_a_hung_one_add_no_finding(rig):
    lock, event = rig.host.lock(), rig.event()
    lock.acquire()
    rig.host.spawn(lock.acquire)
    hangs(rig.ze.event_host_synchronize, event)
    assert rig.found("ZE-EVENT-NEVER-SIGNALLED", "thread[0] waits").count == 1


def wait_with_time_to_spare(rig):
    commands = rig.immediate()
    rig.fill(commands, rig.buffer())
    assert rig.ze.command_list_host_synchronize(commands, 10**15) is SUCCESS


def test_the_unused_timeout_of_an_earlier_wait_does_not_delay_a_hang(rig):
    wait_with_time_to_spare(rig)
    hangs(rig.ze.event_host_synchronize, rig.event())
    assert rig.found("ZE-EVENT-NEVER-SIGNALLED").at_ns < 10 * MS


@pytest.mark.parametrize("schedule", ["timed", "lazy"])
def test_endless_polling_shows_the_chain(schedule):
    rig = Rig(schedule)
    wait_with_time_to_spare(rig)
    _, last = chain_behind_a_gate(rig)
    rig.fill(rig.immediate(), rig.buffer())
    hangs(spin, rig.ze.event_query_status, last)
    rig.found(
        "ZE-EVENT-NEVER-SIGNALLED",
        "zeEventQueryStatus(ze_event[2]) is polled without end",
        "That wait waits for ze_event[1]",
        "ze_event[0] is never signalled",
    )


def test_endless_polling_of_an_unsubmitted_fence():
    rig = Rig()
    hangs(spin, rig.ze.fence_query_status, rig.ze.fence_create(rig.queue()))
    rig.found("ZE-FENCE-UNSUBMITTED", "is polled without end", "fence[0] is not submitted")


def test_two_pollers_do_not_keep_each_other_alive():
    rig = Rig()
    event = rig.event()
    rig.host.spawn(spin, partial(rig.ze.event_host_synchronize, timeout_ns=500), event)
    rig.host.spawn(spin, rig.ze.event_query_status, event)
    hangs(rig.machine.join_threads)
    rig.found("ZE-EVENT-NEVER-SIGNALLED", "is polled without end")


def test_a_loop_that_gives_up_after_200_000_polls_is_no_hang():
    rig = Rig()
    event = rig.event()
    for _ in range(200_000):
        rig.ze.event_query_status(event)
    assert rig.findings == []


def test_a_loop_that_counts_its_polls_is_ended_only_at_the_limit(monkeypatch):
    monkeypatch.setattr("l0sim.device.waiting.POLLS_THAT_HANG", 30_000)
    rig = Rig()

    def count_polls(event, polls=0):
        while rig.ze.event_query_status(event):
            polls += 1

    hangs(count_polls, rig.event())
    rig.found("ZE-EVENT-NEVER-SIGNALLED", "after 30,000 polls")


def test_a_bare_loop_waits_for_a_thread_that_will_stop_polling():
    rig = Rig()
    event, other = rig.events(2)

    def give_up_and_signal():
        for _ in range(12_000):
            rig.ze.event_query_status(other)
        rig.ze.event_host_signal(event)

    rig.host.spawn(give_up_and_signal)
    spin(rig.ze.event_query_status, event)
    assert rig.findings == []


def test_long_polling_for_a_slow_kernel_is_no_hang():
    rig = Rig()
    event = rig.event()
    rig.launch(rig.immediate(), KernelCode("slow", duration_ns=3 * MS), signal=event)
    spin(rig.ze.event_query_status, event)
    assert rig.ze.calls["zeEventQueryStatus"] > 100_000
    assert rig.findings == []


def test_long_polling_for_a_sleeping_thread_is_no_hang():
    rig = Rig()
    event = rig.event()
    rig.host.spawn(lambda: (rig.host.sleep(3 * MS), rig.ze.event_host_signal(event)))
    spin(rig.ze.event_query_status, event)
    assert rig.ze.calls["zeEventQueryStatus"] > 100_000
    assert rig.findings == []


def test_polling_for_a_thread_that_waits_for_lazy_work_is_no_hang():
    rig = Rig("lazy")
    commands, event = rig.immediate(), rig.event()
    rig.fill(commands, rig.buffer())

    def relay():
        rig.ze.command_list_host_synchronize(commands)
        rig.ze.event_host_signal(event)

    rig.host.spawn(relay)
    spin(rig.ze.event_query_status, event)
    assert rig.ze.calls["zeEventQueryStatus"] < 100
    assert rig.findings == []


def test_a_hang_names_the_thread_that_is_stuck_behind_the_waiter(rig):
    lock, event = rig.host.lock("the lock"), rig.event()

    def signal_under_the_lock():
        with lock:
            rig.ze.event_host_signal(event)

    lock.acquire()
    rig.host.spawn(signal_under_the_lock)
    with pytest.raises(Hang):
        rig.ze.event_host_synchronize(event)
    (finding,) = rig.machine.findings
    assert finding.details[-1].startswith("Meanwhile, thread[1] waits for the lock")
