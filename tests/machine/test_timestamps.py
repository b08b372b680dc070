"""Timestamps agree with happens-before, and a query gives only the stamps that the driver has."""

from itertools import chain

import pytest
from ze_rig import MS, Rig, pvc_with

from l0sim import CounterFlag, KernelCode

INSTANT = KernelCode("instant", duration_ns=0)
SLOW = KernelCode("slow", duration_ns=MS)


@pytest.fixture(params=[1, 80, 50_000], ids="tick={}".format)
def timed(request, schedule):
    rig = Rig(schedule, pvc_with("timer", tick_ns=request.param))
    yield rig
    assert rig.findings == []


def ticks_at(rig, pointer):
    return int.from_bytes(rig.host.read(pointer, 8), "little")


@pytest.mark.parametrize("lists", [1, 2])
def test_no_command_ends_after_what_follows_it(timed, lists):
    ze, on = timed.ze, [timed.regular() for _ in range(lists)]
    events, tags = [timed.timestamp_event() for _ in range(12)], [timed.buffer() for _ in range(4)]
    for turn, event in enumerate(events):
        target, order = on[turn % lists], {"signal": event, "wait": events[:turn][-1:]}
        if turn % 3 == 2:
            ze.command_list_append_write_global_timestamp(target, tags[turn // 3], **order)
        else:
            timed.launch(target, INSTANT, **order)
    for queue in [timed.submit(each) for each in on]:
        ze.command_queue_synchronize(queue)

    spans = [ze.event_query_kernel_timestamp(event) for event in events]
    assert all(start < end for start, end in spans)
    assert list(chain(*spans)) == sorted(chain(*spans))
    for tag, (start, end) in zip(tags, spans[2::3], strict=True):
        assert start <= ticks_at(timed, tag) <= end
    assert spans[-1].end <= timed.machine.profile.timer.global_ticks(ze.clock.now_ns)


def test_a_short_command_does_not_move_the_start_of_one_that_overlaps_it():
    rig = Rig()
    commands, slow, short = rig.immediate(), rig.timestamp_event(), rig.timestamp_event()
    rig.launch(commands, SLOW, signal=slow)
    rig.launch(commands, INSTANT, signal=short)
    rig.ze.command_list_host_synchronize(commands)
    start, end = rig.ze.event_query_kernel_timestamp(slow)
    assert end - start == MS // 80
    assert start <= rig.ze.event_query_kernel_timestamp(short).start < end


def test_taking_timestamps_changes_no_run(schedule):
    def end_ns(make):
        rig = Rig(schedule, pvc_with("timer", tick_ns=50_000))
        commands = rig.immediate(in_order=True)
        for _ in range(5):
            rig.launch(commands, INSTANT, signal=make(rig))
        rig.ze.command_list_host_synchronize(commands)
        return rig.host.now_ns

    assert end_ns(Rig.timestamp_event) == end_ns(Rig.event)


@pytest.mark.parametrize("on_device", [False, True])
def test_a_reset_event_has_no_times_until_its_next_signal(clean, on_device):
    ze, commands, event, gate = clean.ze, clean.immediate(), clean.timestamp_event(), clean.event()
    clean.launch(commands, SLOW, signal=event)
    ze.event_host_synchronize(event)
    old = ze.event_query_kernel_timestamp(event)
    if on_device:
        ze.command_list_append_event_reset(commands, event)
        ze.command_list_host_synchronize(commands)
    else:
        ze.event_host_reset(event)
    clean.launch(commands, SLOW, signal=event, wait=[gate])
    assert ze.event_query_kernel_timestamp(event) is None
    ze.event_host_signal(gate)
    ze.event_host_synchronize(event)
    assert ze.event_query_kernel_timestamp(event).start >= old.end


def test_a_signal_by_the_host_does_not_bring_old_times_back(clean):
    ze, event = clean.ze, clean.timestamp_event()
    clean.launch(clean.immediate(), SLOW, signal=event)
    ze.event_host_synchronize(event)
    ze.event_host_reset(event)
    ze.event_host_signal(event)
    assert ze.event_query_kernel_timestamp(event).start == 0


@pytest.mark.parametrize("implicit", [False, True])
def test_a_query_waits_for_the_stamps_of_a_counter(clean, implicit):
    ze, commands, data = clean.ze, clean.immediate(in_order=True), clean.buffer()
    event = clean.timestamp_event() if implicit else clean.counter(CounterFlag.KERNEL_TIMESTAMP)
    clean.fill(commands, data, 7, signal=event)
    first = ze.event_query_kernel_timestamp(event)
    assert clean.value(data) == 7
    assert ze.event_query_kernel_timestamp(event) == first
    clean.launch(commands, SLOW, signal=event)
    assert ze.event_query_kernel_timestamp(event).start >= first.end


def test_that_wait_gives_up_after_five_seconds(clean):
    event, gate = clean.counter(CounterFlag.KERNEL_TIMESTAMP), clean.event()
    clean.launch(clean.immediate(in_order=True), SLOW, signal=event, wait=[gate])
    assert clean.ze.event_query_kernel_timestamp(event) is None
    assert clean.host.now_ns == pytest.approx(5000 * MS, abs=MS)
