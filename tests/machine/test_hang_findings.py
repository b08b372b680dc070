"""All that the finding of a hang tells."""

import pytest
from finding_rig import tells
from ze_rig import MS, Rig, hangs


@pytest.fixture
def rig():
    return Rig()


def test_a_chain_of_lists_up_to_a_signal_that_was_reset(rig):
    ze, (gate, middle, last) = rig.ze, rig.events(3)
    first, second = rig.immediate(), rig.immediate()
    ze.event_host_reset(gate)
    rig.fill(first, rig.buffer(), signal=middle, wait=[gate])
    ze.command_list_append_wait_on_events(second, [middle])
    ze.command_list_append_signal_event(second, last)
    hangs(ze.event_host_synchronize, last)
    tells(
        rig.machine,
        """
        error ZE-EVENT-NEVER-SIGNALLED, blame program, about ze_event[2], ze_event[1], ze_event[0]
        zeEventHostSynchronize(ze_event[2]) can never return
        [waiting] thread[0] waits in zeEventHostSynchronize for ze_event[2] (HERE).
        [signaller] ze_event[2] is signalled by the signal in list[1], from
            zeCommandListAppendSignalEvent(list[1]) at HERE.
        [ahead] It is queued behind the wait in list[1], from
            zeCommandListAppendWaitOnEvents(list[1]) at HERE.
        That wait waits for ze_event[1].
        [signaller] ze_event[1] is signalled by the fill in list[0], from
            zeCommandListAppendMemoryFill(list[0]) at HERE.
        That fill waits for ze_event[0].
        [reset] ze_event[0] is never signalled: no command has been told to since
            zeEventHostReset(ze_event[0]) at HERE reset it.
        """,
    )


def test_a_wait_for_a_list_and_a_signal_that_the_device_reset(rig):
    commands, event = rig.immediate(), rig.event()
    rig.ze.command_list_append_event_reset(commands, event)
    rig.fill(commands, rig.buffer(), wait=[event])
    hangs(rig.ze.command_list_host_synchronize, commands)
    tells(
        rig.machine,
        """
        error ZE-EVENT-NEVER-SIGNALLED, blame program, about ze_event[0], list[0]
        zeCommandListHostSynchronize(list[0]) can never return
        [waiting] thread[0] waits in zeCommandListHostSynchronize for the fill in list[0] (HERE).
        [signaller] That fill comes from zeCommandListAppendMemoryFill(list[0]) at HERE.
        That fill waits for ze_event[0].
        [reset] ze_event[0] is never signalled: no command has been told to since
            zeCommandListAppendEventReset(list[0]) at HERE reset it.
        """,
    )


def test_an_event_that_nothing_has_touched(rig):
    hangs(rig.ze.event_host_synchronize, rig.event())
    tells(
        rig.machine,
        """
        error ZE-EVENT-NEVER-SIGNALLED, blame program, about ze_event[0]
        zeEventHostSynchronize(ze_event[0]) can never return
        [waiting] thread[0] waits in zeEventHostSynchronize for ze_event[0] (HERE).
        ze_event[0] is never signalled: no command has been told to.
        """,
    )


def test_the_signaller_among_lists_that_were_never_submitted(rig):
    event, other = rig.events(2)
    rig.fill(rig.regular(), rig.buffer(), signal=other)
    rig.copy(rig.regular(), rig.buffer(), rig.buffer(), signal=event)
    hangs(rig.ze.event_host_synchronize, event)
    tells(
        rig.machine,
        """
        error ZE-LIST-NEVER-SUBMITTED, blame program, about ze_event[0]
        zeEventHostSynchronize(ze_event[0]) can never return
        [waiting] thread[0] waits in zeEventHostSynchronize for ze_event[0] (HERE).
        [signaller] ze_event[0] is signalled by zeCommandListAppendMemoryCopy(list[1]) at HERE. The
            copy is in list[1], which is still open and was never submitted.
        """,
    )


def test_a_list_that_has_run_is_not_blamed_for_a_signal_that_was_reset(rig):
    commands, event = rig.regular(), rig.event()
    rig.fill(commands, rig.buffer(), signal=event)
    rig.run(commands)
    rig.ze.event_host_reset(event)
    hangs(rig.ze.event_host_synchronize, event)
    rig.found("ZE-EVENT-NEVER-SIGNALLED", "since zeEventHostReset")


def test_a_cycle_of_lists(rig):
    a, b = rig.events(2)
    rig.ze.command_list_append_barrier(rig.immediate(), a, [b])
    rig.ze.command_list_append_barrier(rig.immediate(), b, [a])
    hangs(rig.ze.event_host_synchronize, a)
    tells(
        rig.machine,
        """
        error ZE-EVENT-CYCLE, blame program, about ze_event[0], ze_event[1]
        zeEventHostSynchronize(ze_event[0]) can never return
        [waiting] thread[0] waits in zeEventHostSynchronize for ze_event[0] (HERE).
        [signaller] ze_event[0] is signalled by the barrier in list[0], from
            zeCommandListAppendBarrier(list[0]) at HERE.
        That barrier waits for ze_event[1].
        [signaller] ze_event[1] is signalled by the barrier in list[1], from
            zeCommandListAppendBarrier(list[1]) at HERE.
        That barrier waits for ze_event[0].
        That closes a cycle.
        """,
    )


def test_a_stalled_engine():
    rig = Rig(faults=["stall:1"])
    event = rig.event()
    rig.fill(rig.immediate(), rig.buffer(), signal=event)
    hangs(rig.ze.event_host_synchronize, event)
    tells(
        rig.machine,
        """
        error ZE-ENGINE-STALLED, blame unknown, about ze_event[0]
        zeEventHostSynchronize(ze_event[0]) can never return
        [waiting] thread[0] waits in zeEventHostSynchronize for ze_event[0] (HERE).
        [signaller] ze_event[0] is signalled by the fill in list[0], from
            zeCommandListAppendMemoryFill(list[0]) at HERE.
        That fill waits for its engine, device[0].compute[0].
        It is stalled for ever by the fault stall:1.
        """,
    )


def test_a_cycle_of_locks_is_told_from_a_thread_in_it_and_not_from_one_that_joins(rig):
    host, a, b = rig.host, rig.host.lock("a"), rig.host.lock("b")

    def take(first, second):
        with first:
            host.sleep(MS)
            second.acquire()

    host.spawn(take, a, b, name="left")
    hangs(host.join, host.spawn(take, b, a, name="right"))
    tells(
        rig.machine,
        """
        error HOST-DEADLOCK, blame program, about b, a
        acquire(b) can never return
        [waiting acquire] left waits for b (HERE).
        b is held by right.
        [waiting acquire] right waits for a (HERE).
        a is held by left.
        That closes a cycle.
        """,
    )


def test_a_lock_whose_holder_has_ended(rig):
    lock = rig.host.lock("a")
    rig.host.join(rig.host.spawn(lock.acquire))
    hangs(lock.acquire)
    tells(
        rig.machine,
        """
        error HOST-DEADLOCK, blame program, about a
        acquire(a) can never return
        [waiting acquire] thread[0] waits for a (HERE).
        a is held by thread[1].
        thread[1] has ended without releasing it.
        """,
    )


def test_a_thread_behind_a_lock_is_added_to_the_holders_finding(rig):
    lock = rig.host.lock("a")
    lock.acquire()
    rig.host.spawn(lambda: lock.acquire())
    hangs(rig.ze.event_host_synchronize, rig.event())
    tells(
        rig.machine,
        """
        error ZE-EVENT-NEVER-SIGNALLED, blame program, about ze_event[0]
        zeEventHostSynchronize(ze_event[0]) can never return
        [waiting] thread[0] waits in zeEventHostSynchronize for ze_event[0] (HERE).
        ze_event[0] is never signalled: no command has been told to.
        [waiting acquire] Meanwhile, thread[1] waits for a (HERE). thread[0] holds that.
        """,
    )


def test_threads_that_hang_apart_are_each_explained(rig):
    lock, ended = rig.host.lock("a"), rig.host.lock("b")
    rig.host.join(rig.host.spawn(ended.acquire))
    lock.acquire()
    rig.host.spawn(lock.acquire)
    rig.host.spawn(ended.acquire)
    hangs(rig.ze.event_host_synchronize, rig.event())
    assert [f.rule for f in rig.findings] == ["ZE-EVENT-NEVER-SIGNALLED", "HOST-DEADLOCK"]


def test_a_thread_that_is_in_an_earlier_chain_does_not_hide_a_later_one(rig):
    host, lock, event = rig.host, rig.host.lock("a"), rig.event()
    host.spawn(lambda: (lock.acquire(), rig.ze.event_host_synchronize(event)))
    commands = rig.regular()
    rig.fill(commands, rig.buffer(), signal=(unsent := rig.event()))
    host.spawn(rig.ze.event_host_synchronize, unsent)
    host.sleep(MS)
    hangs(lock.acquire)
    assert [(f.rule, f.count) for f in rig.findings] == [
        ("ZE-EVENT-NEVER-SIGNALLED", 1),
        ("ZE-LIST-NEVER-SUBMITTED", 1),
    ]


def test_only_so_many_threads_behind_a_lock_are_listed(rig):
    lock = rig.host.lock()
    lock.acquire()
    for _ in range(40):
        rig.host.spawn(lock.acquire)
    hangs(rig.ze.event_host_synchronize, rig.event())
    assert len(rig.found("ZE-EVENT-NEVER-SIGNALLED", "Meanwhile, thread[1] ").details) == 25


@pytest.mark.parametrize(("lists", "cut"), [(11, None), (12, 2), (30, 38)])
def test_a_chain_of_more_than_24_links_keeps_twelve_at_each_end(rig, lists, cut):
    events = rig.events(lists + 1)
    for n in range(lists):
        rig.ze.command_list_append_barrier(rig.immediate(), events[n + 1], [events[n]])
    hangs(rig.ze.event_host_synchronize, events[-1])
    finding = rig.found("ZE-EVENT-NEVER-SIGNALLED")
    assert len(finding.details) == 24 + bool(cut)
    assert (finding.details[12] == f"({cut} more links)") == bool(cut)
    assert len(finding.objects) == min(lists + 1, 24)
