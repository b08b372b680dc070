"""Host threads, locks, sleep and timeouts, and exceptions that leave a thread."""

import pytest
from ze_rig import MS, NOT_READY, SUCCESS, Rig, hangs

from l0sim import KernelCode, Machine, load_profile


@pytest.fixture
def host():
    return Machine().host


def test_threads_sleep_side_by_side(host):
    log = []

    def nap(ns):
        host.sleep(ns)
        log.append((host.current_thread.name, host.now_ns))
        return ns

    threads = [host.spawn(nap, 30), host.spawn(nap, 10, name="quick"), host.spawn(nap, 30)]
    assert [host.join(thread) for thread in threads] == [30, 10, 30]
    assert log == [("quick", 10), ("thread[1]", 30), ("thread[3]", 30)]


def test_time_does_not_run_backwards(host):
    with pytest.raises(ValueError, match="cannot sleep for -1 ns"):
        host.sleep(-1)


def test_a_thread_may_outlive_the_one_that_spawned_it(host):
    child = host.join(host.spawn(lambda: host.spawn(lambda: "grandchild")))
    assert host.join(child) == "grandchild"


def test_a_thousand_threads_block_at_once(host):
    threads = [host.spawn(host.sleep, 5) for _ in range(1000)]
    assert [host.join(thread) for thread in threads] == [None] * 1000
    assert host.now_ns == 5


def test_a_lock_serves_in_order_of_arrival_and_waiting_takes_time(host):
    lock, log = host.lock(), []

    def hold(name):
        with lock:
            log.append((name, host.now_ns))
            host.sleep(1000)

    for thread in [host.spawn(hold, name) for name in "abc"]:
        host.join(thread)
    costs = load_profile("pvc").costs
    first_ns, turn_ns = costs.lock_ns, 1000 + costs.lock_handoff_ns
    assert log == [("a", first_ns), ("b", first_ns + turn_ns), ("c", first_ns + 2 * turn_ns)]


def test_a_lock_protects_a_counter_under_every_schedule(clean):
    host, lock, counter = clean.host, clean.host.lock(), [0]

    def count():
        for _ in range(10):
            with lock:
                value = counter[0]
                host.sleep(100)
                counter[0] = value + 1

    for _ in range(4):
        host.spawn(count)
    clean.machine.join_threads()
    assert counter == [40]


def test_spinning_on_a_lock_lets_its_holder_finish_lazy_work():
    rig = Rig("lazy")
    lock, commands, buffer = rig.host.lock(), rig.immediate(), rig.buffer()
    rig.fill(commands, buffer)

    def hold():
        with lock:
            rig.ze.command_list_host_synchronize(commands)

    rig.host.spawn(hold)
    rig.host.sleep(21)
    assert not lock.acquire(blocking=False)
    assert any(lock.acquire(blocking=False) for _ in range(100))
    assert rig.value(buffer) == 1


def test_only_its_holder_releases_a_lock(host):
    with pytest.raises(RuntimeError, match=r"thread\[0\] released lock\[0\], which it does not"):
        host.lock().release()


@pytest.mark.parametrize("error", [KeyError("mine"), SystemExit(3), KeyboardInterrupt()])
def test_an_exception_reaches_the_main_thread_and_unwinds_the_others(host, error):
    log = []

    def bystander():
        try:
            host.sleep(MS)
        finally:
            log.append(("unwound", host.now_ns))

    def fail():
        host.sleep(7)
        raise error

    host.spawn(bystander)
    host.spawn(fail)
    with pytest.raises(type(error)) as caught:
        host.sleep(MS)
    assert caught.value is error
    assert caught.traceback[-1].name == "fail"
    assert log == [("unwound", 7)]


@pytest.mark.parametrize("threaded", [False, True])
def test_an_exception_in_a_kernel_ends_the_run(rig, threaded):
    commands, event = rig.immediate(), rig.event()

    def work():
        rig.launch(commands, KernelCode("broken", lambda: 1 / 0), signal=event)
        rig.ze.event_host_synchronize(event)

    with pytest.raises(ZeroDivisionError):
        rig.host.join(rig.host.spawn(work)) if threaded else work()
    assert rig.ze.event_query_status(event) is NOT_READY
    hangs(rig.ze.command_list_host_synchronize, commands)
    assert rig.findings == []


def test_one_signal_wakes_every_waiter_even_if_it_is_reset_at_once(clean):
    ze, host, event = clean.ze, clean.host, clean.event()
    waiters = [host.spawn(ze.event_host_synchronize, event) for _ in range(3)]
    host.sleep(10 * MS)
    ze.event_host_signal(event)
    ze.event_host_reset(event)
    assert [host.join(waiter) for waiter in waiters] == [SUCCESS] * 3


@pytest.mark.parametrize(
    ("signal_at_ns", "result"), [(999, SUCCESS), (1000, SUCCESS), (1001, NOT_READY)]
)
def test_a_signal_close_to_the_timeout_wakes_its_waiter_once(signal_at_ns, result):
    rig = Rig()
    ze, host, event = rig.ze, rig.host, rig.event()
    host.spawn(lambda: (host.sleep(signal_at_ns), ze.event_host_signal(event)))
    assert ze.event_host_synchronize(event, 1000) is result
    start_ns = host.now_ns
    host.sleep(MS)
    assert host.now_ns - start_ns == MS


def test_the_unused_timeout_of_one_wait_does_not_end_the_next(clean):
    ze, host, (first, second) = clean.ze, clean.host, clean.events(2)
    clean.fill(clean.immediate(), clean.buffer(), signal=first)
    assert ze.event_host_synchronize(first, 20 * MS) is SUCCESS
    host.spawn(lambda: (host.sleep(50 * MS), ze.event_host_signal(second)))
    assert ze.event_host_synchronize(second) is SUCCESS


def test_the_host_cannot_reach_beyond_an_allocation(host):
    with pytest.raises(IndexError, match=r"5 bytes at pageable\[0\], but pageable\[0\] has 4"):
        host.read(host.malloc(4), 5)
