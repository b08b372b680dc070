"""When a polling loop counts as a need for deferred work, and when as a hang."""

import pytest
from ze_rig import MS, NOT_READY, SUCCESS, Rig, hangs

from l0sim import Hang, KernelCode, Location, LogLine
from l0sim.device import waiting
from l0sim.device.loops import is_a_bare_loop

SPIN, BARE, LIMIT = 10, 30, 90


@pytest.fixture
def impatient(monkeypatch):
    """The real limits take seconds to reach."""
    monkeypatch.setattr(waiting, "_POLLS_THAT_SPIN", SPIN)
    monkeypatch.setattr(waiting, "_POLLS_OF_A_BARE_LOOP", BARE)
    monkeypatch.setattr(waiting, "POLLS_THAT_HANG", LIMIT)


def bare_loop(rig, event):
    while rig.ze.event_query_status(event):
        pass


def counting_loop(rig, event, limit=10**4):
    for _ in range(limit):
        if not rig.ze.event_query_status(event):
            return


def polls(rig):
    return rig.ze.calls["zeEventQueryStatus"]


def test_the_limit_is_that_of_the_manual():
    assert waiting.POLLS_THAT_HANG == 2_000_000


def test_a_bare_loop_is_ended_after_ten_thousand_polls():
    rig = Rig()
    with pytest.raises(Hang, match=r"^the polled work can never end$"):
        bare_loop(rig, rig.event())
    finding = rig.found("ZE-EVENT-NEVER-SIGNALLED")
    assert finding.message == "zeEventQueryStatus(ze_event[0]) is polled without end"
    assert finding.details == (
        "ze_event[0] is never signalled: no command has been told to.",
        "The run was ended after 10,000 polls in which nothing changed.",
    )


@pytest.mark.parametrize(
    ("loop", "bare"),
    [
        ("while poll(): pass", True),
        ("while poll() is not DONE: continue", True),
        ("while not poll(): host.sleep(10)", True),
        ("while poll(): host.sleep(pause); pass", True),
        ("while poll(): host.sleep(next(pauses))", False),
        ("while poll(): host.sleep(10, 2)", False),
        ("while poll(): host.sleep(10, unit=2)", False),
        ("while poll(): host.write(10)", False),
        ("while poll(): pass; count += 1", False),
        ("while poll() and left: pass", False),
        ("while (last := poll()): pass", False),
        ("while poll() if eager else True: pass", False),
        ("while poll(next(events)): pass", False),
        ("while polled: pass", False),
        ("if poll(): pass", False),
        ("poll()\nwhile poll(): pass", False),
        ("while poll(: pass", False),
        ("while poll(): pass\0", False),
    ],
)
def test_a_loop_is_bare_if_it_tests_only_the_poll_and_at_most_sleeps(tmp_path, loop, bare):
    (script := tmp_path / "script.py").write_text(f"while other(): count += 1\n{loop}\n")
    assert is_a_bare_loop(Location(str(script), 2)) is bare
    assert not is_a_bare_loop(LogLine(str(script), 2))


@pytest.mark.parametrize(("loop", "count"), [(bare_loop, BARE), (counting_loop, LIMIT)])
def test_any_other_loop_only_at_the_limit(impatient, loop, count):
    rig = Rig()
    hangs(loop, rig, rig.event())
    assert polls(rig) == count


def test_a_wait_that_expires_counts_as_a_poll(impatient):
    rig = Rig()
    event = rig.event()
    hangs(lambda: [rig.ze.event_host_synchronize(event, 10) for _ in range(LIMIT)])
    rig.found("ZE-EVENT-NEVER-SIGNALLED", f"after {LIMIT} polls")


CHANGES = {
    "a signal": lambda rig, commands: rig.ze.event_host_signal(rig.event()),
    "a submission": lambda rig, commands: rig.fill(commands, rig.buffer(), wait=[rig.event()]),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_whatever_may_end_the_wait_starts_the_count_again(impatient, change):
    rig = Rig()
    event, commands = rig.event(), rig.immediate()
    for _ in range(3):
        counting_loop(rig, event, LIMIT - 1)
        change(rig, commands)
    hangs(counting_loop, rig, event)
    assert polls(rig) == 3 * (LIMIT - 1) + LIMIT


def test_so_does_the_end_of_work_and_none_is_a_hang_while_work_runs(impatient):
    rig = Rig()
    event, commands, ended = rig.event(), rig.immediate(), []
    for ns in (10_000, 20_000):
        rig.launch(commands, KernelCode("slow", lambda: ended.append(polls(rig)), ns))
    hangs(counting_loop, rig, event)
    assert polls(rig) == ended[-1] - 1 + LIMIT


def test_deferred_work_ends_before_a_hang_is_declared(impatient):
    rig = Rig("lazy")
    buffers = [rig.buffer() for _ in range(3)]
    for buffer in buffers:
        rig.fill(rig.immediate(), buffer)
    hangs(counting_loop, rig, rig.event())
    assert ([rig.peek(buffer) for buffer in buffers], polls(rig)) == ([1, 1, 1], 2 * LIMIT)


def test_a_thread_that_has_left_a_bare_loop_is_given_the_full_limit(impatient):
    rig = Rig()
    first, second = rig.events(2)
    rig.launch(rig.immediate(), KernelCode("slow", duration_ns=5000), signal=first)
    bare_loop(rig, first)
    before = polls(rig)
    hangs(counting_loop, rig, second)
    assert (before > BARE, polls(rig) - before) == (True, LIMIT)


def test_a_thread_that_is_blocked_for_good_is_no_reason_to_go_on(impatient):
    rig = Rig()
    event = rig.event()
    rig.host.spawn(rig.ze.event_host_synchronize, event)
    hangs(bare_loop, rig, event)
    assert polls(rig) == BARE


def test_one_that_sleeps_is_and_only_then_does_the_count_go_on(impatient):
    rig, woken = Rig(), []
    rig.host.spawn(lambda: (rig.host.sleep(10_000), woken.append(polls(rig))))
    hangs(counting_loop, rig, rig.event())
    assert polls(rig) == woken[0] - 1 + LIMIT - SPIN


def test_a_bare_loop_beside_one_that_may_give_up_is_given_the_full_limit(impatient):
    for other, count in ((bare_loop, BARE), (counting_loop, LIMIT)):
        rig = Rig()
        event = rig.event()
        rig.host.spawn(other, rig, event)
        hangs(bare_loop, rig, event)
        assert 2 * count - 2 <= polls(rig) <= 2 * count + 2


def test_a_program_that_is_not_simulated_is_judged_by_its_own_watcher(impatient):
    rig, asked = Rig(), []
    rig.machine.scheduler.polls_for_ever = lambda *args: asked.append(args) or len(asked) == 4
    event = rig.event()
    counting_loop(rig, event, SPIN + 2)
    rig.ze.event_host_signal(rig.event())
    hangs(counting_loop, rig, event)
    counts, changes = zip(*asked, strict=True)
    assert counts == (SPIN + 1, SPIN + 2) * 2
    assert changes[0] == changes[1] != changes[2]


def test_each_signal_takes_three_polls_of_its_own_to_be_needed():
    rig = Rig("lazy")
    commands, event = rig.immediate(), rig.event()
    for _ in range(2):
        rig.ze.command_list_append_signal_event(commands, event)
        assert rig.statuses([event] * 3) == [NOT_READY, NOT_READY, SUCCESS]
        rig.ze.event_host_reset(event)


def test_a_list_is_polled_like_an_event():
    rig = Rig("lazy")
    rig.fill(commands := rig.immediate(), rig.buffer())
    statuses = [rig.ze.command_list_host_synchronize(commands, 0) for _ in range(3)]
    assert statuses == [NOT_READY, NOT_READY, SUCCESS]


@pytest.mark.parametrize("behind", ["a wait", "a barrier", "a running signal"])
def test_a_need_is_followed_to_the_work_that_holds_the_signal_back_and_no_further(behind):
    rig = Rig("lazy")
    commands, (middle, last), (needed, other) = (
        rig.immediate(),
        rig.events(2),
        [rig.buffer(), rig.buffer()],
    )
    rig.fill(rig.immediate(), other)
    rig.fill(commands if behind == "a barrier" else rig.immediate(), needed, signal=middle)
    if behind == "a running signal":
        rig.ze.command_list_append_signal_event(commands, rig.event())
    rig.ze.command_list_append_barrier(commands, last, [middle] * (behind != "a barrier"))
    assert rig.statuses([last] * 3)[-1] is SUCCESS
    assert (rig.peek(needed), rig.peek(other)) == (1, 0)


def test_of_two_signallers_the_older_is_taken_as_needed():
    rig = Rig("lazy")
    event, buffers = rig.event(), [rig.buffer(), rig.buffer()]
    for buffer in buffers:
        rig.fill(rig.immediate(), buffer, signal=event)
    rig.ze.event_host_synchronize(event)
    assert [rig.peek(buffer) for buffer in buffers] == [1, 0]


def test_a_signaller_that_can_never_start_does_not_hide_one_that_can():
    rig = Rig("lazy")
    event, gate, buffer = rig.event(), rig.event(), rig.buffer()
    rig.ze.command_list_append_barrier(rig.immediate(), event, [gate])
    rig.ze.command_list_append_barrier(rig.immediate(), gate, [event])
    rig.fill(rig.immediate(), buffer, signal=event)
    assert rig.statuses([event] * 3)[-1] is SUCCESS


def test_a_thread_that_sleeps_needs_nothing_while_another_waits():
    rig = Rig("lazy")
    event, (needed, other) = rig.event(), [rig.buffer(), rig.buffer()]
    rig.fill(rig.immediate(), other)
    rig.fill(rig.immediate(), needed, signal=event)
    rig.host.spawn(rig.ze.event_host_synchronize, event)
    rig.host.sleep(MS)
    assert (rig.peek(needed), rig.peek(other)) == (1, 0)
