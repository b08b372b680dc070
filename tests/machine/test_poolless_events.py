"""Counter-based events that have no pool, and drivers that lack a function."""

import pytest
from ze_rig import NOT_READY, SUCCESS, Rig, pvc_with, refused

from l0sim import CounterFlag, Holdings, InputError, KernelCode, ZeResult

CREATE = "zexCounterBasedEventCreate2"


def test_it_is_born_complete_and_may_be_reused_and_destroyed_while_pending(clean):
    ze, event, gate, buffer = clean.ze, clean.counter(), clean.event(), clean.buffer()
    commands = clean.immediate(in_order=True)
    assert ze.event_query_status(event) is SUCCESS
    clean.fill(commands, buffer, 1, event, [gate])
    clean.fill(commands, buffer, 2, event)
    assert ze.event_query_status(event) is NOT_READY
    ze.event_destroy(event)
    ze.event_host_signal(gate)
    ze.command_list_host_synchronize(commands)
    assert clean.value(buffer) == 2
    assert (ze.calls[CREATE], ze.calls["zeEventPoolCreate"]) == (1, 1)


def test_it_is_for_immediate_lists_unless_it_says_otherwise(rig):
    signal = rig.ze.command_list_append_signal_event
    signal(rig.regular(in_order=True), rig.counter(CounterFlag.NON_IMMEDIATE))
    event = rig.counter(CounterFlag.HOST_VISIBLE)
    signal(rig.immediate(in_order=True), event)
    refused(ZeResult.INVALID_ARGUMENT, signal, rig.regular(in_order=True), event)
    rig.found("ZE-CB-LIST-KIND")


@pytest.mark.parametrize(("flags", "names"), [(0x18, "IPC|KERNEL_T"), (0x30, "STAMP|KERNEL_M")])
def test_flags_that_exclude_each_other(rig, flags, names):
    rig.counter(flags & 0x10 | 0x47)
    rig.counter(flags & ~0x10)
    refused(ZeResult.INVALID_ARGUMENT, rig.counter, flags)
    rig.found("ZE-CB-FLAGS", names)


def test_timestamps_need_their_flag(rig, twin):
    event = rig.counter(CounterFlag.KERNEL_TIMESTAMP if twin.right else CounterFlag.HOST_VISIBLE)
    rig.launch(rig.immediate(in_order=True), KernelCode("idle"), signal=event)
    rig.ze.event_host_synchronize(event)
    start, end = rig.ze.event_query_kernel_timestamp(event)
    assert (0 < start < end) == twin.right
    twin.expect("ZE-TS-NO-FLAG")


def test_it_can_leak(rig, twin):
    event = rig.counter()
    if twin.right:
        rig.ze.event_destroy(event)
    rig.machine.finish()
    messages = [finding.message for finding in rig.findings if "ze_event" in finding.message]
    leak = f"ze_event[0], made by {CREATE}(ze_context[0]), was never destroyed"
    assert messages == ([] if twin.right else [leak])


def use_lent_set(rig, commands, create, held, rounds=1, recycle=True):
    """As v2 does: a LIFO list that grows by 64."""
    free, holdings = [], rig.holdings
    for _ in range(rounds):
        events = []
        for _ in range(held):
            rig.begin_a_call()
            free = free or [create() for _ in range(64)]
            events.append(free.pop())
            rig.ze.command_list_append_signal_event(commands, events[-1])
            holdings.events += 1
        rig.ze.command_list_host_synchronize(commands)
        holdings.events -= held
        free += events if recycle else []


def queues_of(rig, count, **options):
    rig.holdings = Holdings(queues=count, **options)
    rig.act_as_an_adapter(rig.holdings)
    return [rig.immediate(in_order=True) for _ in range(count)]


@pytest.mark.parametrize(("queues", "held"), [(20, 30), (3, 300)])
@pytest.mark.parametrize("pooled", [False, True])
def test_a_set_for_each_queue_is_not_growth(clean, queues, held, pooled):
    create = (lambda: clean.event(counter_based=0)) if pooled else clean.counter
    for commands in queues_of(clean, queues, cleanup_interval=0, lends_events=pooled):
        use_lent_set(clean, commands, create, held, rounds=2)
    assert clean.machine.peak_live["event"] == queues * -(-held // 64) * 64


def test_events_that_never_return_to_their_set_are_growth(rig, twin):
    (commands,) = queues_of(rig, 1)
    use_lent_set(rig, commands, rig.counter, 1, rounds=200, recycle=twin.right)
    twin.expect("ZE-GROWTH", "driver events keep growing", "made ze_event", "lay spare")


def test_so_are_events_that_are_never_used(rig, twin):
    queues_of(rig, 1)
    for _ in range(64 if twin.right else 1100):
        rig.begin_a_call()
        rig.counter()
    twin.expect("ZE-GROWTH", "1,100 were alive")


def test_a_missing_function_is_reported_and_refused_with_no_finding(schedule):
    assert Rig().ze.driver_get_properties().missing_functions == ()
    rig = Rig(schedule, pvc_with("driver", missing_functions=(CREATE,)))
    assert rig.ze.driver_get_properties().missing_functions == (CREATE,)
    refused(ZeResult.UNSUPPORTED_FEATURE, rig.counter)
    assert rig.ze.event_query_status(rig.event(counter_based=0)) is SUCCESS
    assert rig.findings == []


def test_a_misspelt_missing_function_is_bad_input(tmp_path):
    path = tmp_path / "old.toml"
    path.write_text(f'base = "pvc"\ndriver.missing_functions = ["{CREATE[:-1]}"]', "utf-8")
    with pytest.raises(InputError, match=f"missing_functions.*Did you mean {CREATE}"):
        Rig(device=path)
