"""What each kind of host wait orders, how long it takes, and which hooks hear of it."""

import pytest
from ze_rig import Rig

from l0sim import Call, ZeError, ZeResult
from l0sim.core.schedule import Schedule
from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Flag, Op, Stream
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.waiting import FOREVER, Waits

WAKE, RUN = 7, 50_000


class Bench:
    def __init__(self):
        self.scheduler, hooks, self.device = Scheduler(Schedule()), Hooks(), Rig().device
        self.executor = Executor(self.scheduler, hooks, True)
        self.waits = Waits(self.scheduler, self.executor, hooks, WAKE)
        self.seeing, self.synchronized, self.unasked = [], [], []
        hooks.seeing.append(lambda all_: self.seeing.append([(c, c.seen) for c in all_]))
        hooks.synchronized.append(self.synchronized.append)
        self.executor.order.on_unasked_wait = lambda: self.unasked.append(True)

    def stream(self):
        return Stream(self.device, self.device.engines[0][0], self.scheduler.main.tenant)

    def submit(self, stream=None, run_ns=RUN):
        """Return a copy that ends `run_ns` from now, and signals a flag of its own."""
        op = Op("copy", run_ns, is_work=True, on_cpu=True, signal=Flag("event"))
        return self.executor.submit(stream or self.stream(), op)


@pytest.fixture
def bench():
    return Bench()


@pytest.mark.parametrize("timeout_ns", [0, 1])
def test_a_set_flag_orders_its_source_at_once_but_a_poll_is_no_synchronization(bench, timeout_ns):
    command = bench.submit(run_ns=0)
    assert bench.waits.for_flag(command.op.signal, timeout_ns) is True
    assert (command.seen, bench.seeing, bench.scheduler.now_ns) == (True, [[(command, False)]], 0)
    assert bench.synchronized == [command] * timeout_ns


@pytest.mark.parametrize("timeout_ns", [0, FOREVER])
def test_a_flag_that_the_host_set_orders_nothing(bench, timeout_ns):
    assert bench.waits.for_flag(Flag("event", is_set=True), timeout_ns) is True
    assert bench.seeing == bench.synchronized == []


@pytest.mark.parametrize("timeout_ns", [0, 1, RUN - 1, RUN + 1, FOREVER])
@pytest.mark.parametrize("target", ["flag", "stream"])
def test_a_wait_ends_with_the_work_and_a_wake_up_or_else_at_its_deadline(bench, timeout_ns, target):
    command, in_time = bench.submit(), timeout_ns > RUN
    if target == "flag":
        assert bench.waits.for_flag(command.op.signal, timeout_ns) is in_time
    else:
        assert bench.waits.for_streams(command.stream, timeout_ns=timeout_ns) is in_time
    assert bench.scheduler.now_ns == (RUN + WAKE if in_time else timeout_ns)
    assert (command.seen, bench.synchronized) == (in_time, [command] * in_time)
    assert bench.seeing == [[(command, False)]] * in_time
    assert command.op.signal.waiters == (command.ending or command.op.signal).waiters == []


@pytest.mark.parametrize("timeout_ns", [0, 1])
def test_a_wait_for_streams_orders_all_their_work_and_names_the_newest_of_each(bench, timeout_ns):
    one, idle, two = bench.stream(), bench.stream(), bench.stream()
    old, new, other = (bench.submit(stream, 0) for stream in (one, one, two))
    assert bench.waits.for_streams(one, idle, two, timeout_ns=timeout_ns)
    assert bench.seeing == [[(new, False), (old, False), (other, False)]]
    assert (old.seen, new.seen, other.seen) == (True, True, True)
    assert bench.synchronized == [new, other] * timeout_ns


def test_streams_share_one_deadline_and_a_wait_that_expires_orders_nothing(bench):
    bench.scheduler.spend(100)
    quick, slow = bench.submit(), bench.submit(run_ns=2 * RUN)
    assert not bench.waits.for_streams(quick.stream, slow.stream, timeout_ns=2 * RUN - 1)
    assert (bench.scheduler.now_ns, quick.ended, quick.seen) == (99 + 2 * RUN, True, False)
    assert bench.unasked == []


@pytest.mark.parametrize("call", [None, Call("urQueueFinish", None, ("app.py", 1))])
def test_a_wait_for_a_stream_is_unasked_outside_a_call_of_the_layer_above(bench, call):
    bench.scheduler.current.call = call
    assert bench.waits.for_streams(bench.submit().stream)
    assert bench.unasked == ([] if call else [True])


@pytest.mark.parametrize(("wait", "orders"), [("inside_driver", True), ("until_ended", False)])
@pytest.mark.parametrize("run_ns", [0, RUN])
def test_the_drivers_own_waits_are_no_synchronization(bench, wait, orders, run_ns):
    getattr(bench.waits, wait)(command := bench.submit(run_ns=run_ns))
    assert (command.ended, bench.scheduler.now_ns) == (True, run_ns and run_ns + WAKE)
    assert (command.seen, bench.seeing) == (orders, [[(command, False)]] * orders)
    assert bench.synchronized == []


def test_a_signal_counts_even_if_the_flag_is_reset_before_the_thread_runs(bench):
    command = bench.submit()
    flag = command.op.signal
    command.ending_flag().waiters.append(lambda: setattr(flag, "is_set", False))
    assert bench.waits.for_flag(flag) is True
    assert (flag.is_set, command.seen) == (False, True)


@pytest.mark.parametrize("lost_at", [0, 100])
def test_a_wait_fails_as_soon_as_the_device_is_lost(bench, lost_at):
    def lose():
        bench.executor.lose(bench.scheduler.main.tenant, "a page fault", [])

    bench.scheduler.at(lost_at, lose) if lost_at else lose()
    with pytest.raises(ZeError) as caught:
        bench.waits.for_flag(Flag("event"))
    assert (caught.value.result, bench.scheduler.now_ns) == (ZeResult.DEVICE_LOST, lost_at)
    assert caught.value.reason == "the device was lost to a page fault"


def test_a_lost_device_wakes_no_thread_that_is_not_waiting_for_it(bench):
    scheduler = bench.scheduler
    scheduler.at(100, lambda: bench.executor.lose(scheduler.main.tenant, "a page fault", []))
    scheduler.spend(RUN)
    assert scheduler.now_ns == RUN


@pytest.mark.parametrize("is_work", [False, True])
@pytest.mark.parametrize("waits", [False, True])
def test_only_work_that_waits_has_a_point_of_entry(bench, is_work, waits):
    op = Op("copy", RUN, is_work=is_work, on_cpu=True, waits=[Flag("event")] * waits)
    command = bench.executor.submit(bench.stream(), op)
    assert (command.entry is not None) is (is_work and waits)
