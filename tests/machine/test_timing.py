"""When commands start and end, to the nanosecond, by the costs of the pvc profile."""

import attrs
import pytest
from ze_rig import COMPUTE, MAIN_COPY, MS, NOT_READY, SUCCESS, Rig

from l0sim import FOREVER, KernelCode, load_profile

PVC = load_profile("pvc")
CALL = 1
LATENCY, GAP, POOLED_GAP, DISPATCH, CONTROL, WAKE = 5000, 700, 60, 9, 100, 400
SWITCH, COPY_SWITCH, POOLED_SWITCH, SHARED, LOCK = 3000, 1300, 2700, 180, 300
KERNEL = 20_000


def rig_with(schedule="timed", lanes=64, **changes):
    """A device whose calls take a nanosecond, as does a tick, and whose costs all differ."""
    costs = {
        "call_ns": {},
        "default_call_ns": CALL,
        "append_in_order_ns": 0,
        "append_signal_ns": 0,
        "append_wait_ns": 0,
        "append_shared_ns": 0,
        "submit_lock_ns": 0,
        "launch_latency_ns": LATENCY,
        "dependency_gap_ns": GAP,
        "pooled_wait_ns": POOLED_GAP,
        "dispatch_ns": DISPATCH,
        "control_ns": CONTROL,
        "host_wake_ns": WAKE,
        "compute_switch_ns": SWITCH,
        "copy_switch_ns": COPY_SWITCH,
        "pooled_switch_ns": POOLED_SWITCH,
        "copy_signal_ns": 0,
    }
    profile = attrs.evolve(
        PVC,
        costs=attrs.evolve(PVC.costs, **costs | changes),
        timer=attrs.evolve(PVC.timer, tick_ns=1),
        engines=attrs.evolve(PVC.engines, concurrent_kernels=lanes),
    )
    return Rig(schedule, profile)


def work(rig, commands, wait=(), ns=KERNEL):
    """Append a kernel, or on a copy engine a fill. Return its event."""
    event = rig.timestamp_event()
    if commands.ordinal == COMPUTE:
        rig.launch(commands, KernelCode("busy", duration_ns=ns), signal=event, wait=wait)
    else:
        rig.fill(commands, rig.device_buffer(), signal=event, wait=wait)
    return event


def span(rig, event):
    rig.ze.event_host_synchronize(event)
    return rig.ze.event_query_kernel_timestamp(event)


def start(rig, event):
    return span(rig, event)[0]


def test_work_starts_a_launch_latency_after_its_append_and_the_host_wakes_after_its_end():
    rig = rig_with()
    event = work(rig, rig.immediate())
    appended_ns = rig.host.now_ns
    rig.ze.event_host_synchronize(event)
    assert rig.host.now_ns == appended_ns + LATENCY + KERNEL + WAKE
    assert span(rig, event) == (appended_ns + LATENCY, appended_ns + LATENCY + KERNEL)


def test_with_no_costs_an_idle_engine_starts_the_very_first_command_at_once():
    rig = rig_with(launch_latency_ns=0, dependency_gap_ns=0)
    event = work(rig, rig.immediate())
    assert rig.host.now_ns == start(rig, event)


def test_a_wait_for_what_has_ended_costs_only_its_call():
    rig = rig_with()
    event = work(rig, commands := rig.immediate())
    rig.host.sleep(MS)
    began_ns = rig.host.now_ns
    rig.ze.event_host_synchronize(event)
    rig.ze.command_list_host_synchronize(commands)
    assert rig.host.now_ns == began_ns + 2 * CALL


def test_work_in_order_follows_after_the_gap():
    rig = rig_with()
    commands = rig.immediate(in_order=True)
    first, second = work(rig, commands), work(rig, commands)
    assert start(rig, second) == span(rig, first)[1] + GAP


def test_a_barrier_needs_no_gap_and_no_engine():
    rig = rig_with(lanes=1)
    commands, done = rig.immediate(), rig.timestamp_event()
    first = work(rig, commands)
    work(rig, rig.immediate())
    rig.ze.command_list_append_barrier(commands, done)
    end_ns = span(rig, first)[1]
    assert span(rig, done) == (end_ns, end_ns + CONTROL)


def test_a_list_that_halts_at_a_barrier_does_not_delay_another_that_the_same_signal_frees():
    rig = rig_with(control_ns=0, compute_switch_ns=0, pooled_switch_ns=0)
    go, gate, signaller, halting = rig.event(), rig.event(), rig.immediate(), rig.immediate()
    rig.ze.command_list_append_wait_on_events(signaller, [go])
    rig.ze.command_list_append_signal_event(signaller, gate)
    first = work(rig, halting, wait=[gate])
    rig.ze.command_list_append_barrier(halting)
    second = work(rig, rig.immediate(MAIN_COPY), wait=[gate])
    rig.host.sleep(MS)
    rig.ze.event_host_signal(go)
    assert start(rig, second) == start(rig, first)


def test_a_host_function_needs_no_gap_and_no_engine_but_a_wake():
    rig = rig_with(lanes=1)
    commands, done = rig.immediate(), rig.timestamp_event()
    first = work(rig, commands)
    work(rig, rig.immediate())
    rig.ze.command_list_append_host_function(commands, lambda: None, done)
    end_ns = span(rig, first)[1]
    assert span(rig, done) == (end_ns, end_ns + WAKE + CONTROL)


@pytest.mark.parametrize("pooled", [False, True])
def test_a_wait_for_a_pooled_event_widens_the_gap(pooled):
    rig = rig_with()
    first = work(rig, rig.immediate(MAIN_COPY, in_order=not pooled))
    second = work(rig, rig.immediate(), wait=[first])
    assert start(rig, second) == span(rig, first)[1] + GAP + pooled * POOLED_GAP


def test_unordered_work_of_one_submission_starts_a_dispatch_apart():
    rig = rig_with()
    commands = rig.regular()
    events = [work(rig, commands) for _ in range(3)]
    rig.submit(commands)
    first, second, third = (start(rig, event) for event in events)
    assert (second - first, third - second) == (DISPATCH, DISPATCH)


def test_work_takes_the_lane_that_is_free_first():
    rig = rig_with(lanes=2)
    commands = rig.immediate()
    _, short, third = (work(rig, commands, ns=ns) for ns in (2 * KERNEL, KERNEL, KERNEL))
    assert start(rig, third) == span(rig, short)[1]


def test_a_signal_does_not_start_before_the_work_ahead_of_it_has():
    rig = rig_with(lanes=1)
    commands, signalled = rig.immediate(), rig.event()
    _, waiting = work(rig, commands), work(rig, commands)
    rig.ze.command_list_append_signal_event(commands, signalled)
    rig.ze.event_host_synchronize(signalled)
    assert rig.host.now_ns == start(rig, waiting) + CONTROL + WAKE


@pytest.mark.parametrize(("ordinal", "switch_ns"), [(COMPUTE, SWITCH), (MAIN_COPY, COPY_SWITCH)])
@pytest.mark.parametrize("pooled", [False, True])
def test_an_engine_that_turns_to_another_list_pays_for_the_switch(ordinal, switch_ns, pooled):
    rig = rig_with(lanes=1)
    rig.ze.command_list_append_signal_event(rig.immediate(), earlier := rig.event())
    rig.host.sleep(MS)
    first = work(rig, rig.immediate(ordinal))
    second = work(rig, rig.immediate(ordinal), wait=[earlier] * pooled)
    assert start(rig, second) == span(rig, first)[1] + switch_ns + pooled * POOLED_SWITCH


@pytest.mark.parametrize(
    ("other_list", "seen", "shared"), [(True, False, 1), (True, True, 0), (False, False, 0)]
)
def test_an_engine_is_shared_while_it_has_unseen_work_of_another_list(other_list, seen, shared):
    rig = rig_with(append_shared_ns=SHARED)
    commands, event, buffer = rig.immediate(), rig.timestamp_event(), rig.buffer()
    earlier = work(rig, rig.immediate() if other_list else commands)
    rig.host.sleep(MS)
    if seen:
        rig.ze.event_host_synchronize(earlier)
    began_ns = rig.host.now_ns
    rig.fill(commands, buffer, signal=event)
    assert rig.host.now_ns == began_ns + CALL + shared * SHARED
    assert start(rig, event) == began_ns + CALL + LATENCY + shared * SWITCH


def test_threads_take_turns_to_append_for_one_engine():
    rig, ends = rig_with(submit_lock_ns=LOCK, append_shared_ns=SHARED), []

    def append(commands, buffer):
        rig.fill(commands, buffer)
        ends.append(rig.host.now_ns - began_ns)

    jobs = [(rig.immediate(), rig.buffer()) for _ in range(3)]
    began_ns = rig.host.now_ns
    for job in jobs:
        rig.host.spawn(append, *job)
    rig.machine.join_threads()
    assert ends == [CALL, CALL + LOCK + SHARED, CALL + 2 * LOCK + SHARED]


def test_a_copy_by_the_cpu_pays_no_launch_and_no_gap():
    rig = rig_with()
    commands, source, destination = rig.immediate(), rig.host.malloc(1000), rig.device_buffer(1000)
    event, began_ns = rig.timestamp_event(), rig.host.now_ns
    rig.copy(commands, destination, source, size=1000, signal=event)
    assert start(rig, event) == began_ns + CALL


@pytest.mark.parametrize("schedule", ["eager", "lazy"])
def test_outside_the_timed_schedule_work_takes_no_time(schedule):
    rig = rig_with(schedule)
    event = work(rig, rig.immediate())
    ran_ns = rig.host.now_ns
    rig.host.sleep(MS)
    if schedule == "lazy":
        ran_ns = rig.host.now_ns + CALL
    assert span(rig, event) == (ran_ns, ran_ns + 1)  # Stamps always differ by a tick.


WAITS = {
    "event": lambda rig, commands, event, ns: rig.ze.event_host_synchronize(event, ns),
    "list": lambda rig, commands, event, ns: rig.ze.command_list_host_synchronize(commands, ns),
}


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
@pytest.mark.parametrize("timeout_ns", [0, 1, 2 * KERNEL])
def test_a_wait_expires_at_its_timeout_however_many_commands_end_meanwhile(wait, timeout_ns):
    rig = rig_with()
    commands = rig.immediate()
    event = work(rig, commands, ns=MS)
    work(rig, commands)
    began_ns = rig.host.now_ns
    assert wait(rig, commands, event, timeout_ns) is NOT_READY
    assert rig.host.now_ns == began_ns + CALL + timeout_ns


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_only_the_largest_timeout_is_for_ever(wait):
    rig = rig_with()
    event = work(rig, commands := rig.immediate(), wait=[rig.event()])
    assert FOREVER == 0xFFFF_FFFF_FFFF_FFFF
    assert wait(rig, commands, event, FOREVER - 1) is NOT_READY
    assert rig.findings == []


def test_a_wait_that_has_expired_is_not_woken_by_the_signal_later():
    rig = rig_with()
    event = work(rig, rig.immediate())
    assert rig.ze.event_host_synchronize(event, 10) is NOT_READY
    began_ns = rig.host.now_ns
    rig.host.sleep(MS)
    assert (rig.host.now_ns, rig.ze.event_query_status(event)) == (began_ns + MS, SUCCESS)
