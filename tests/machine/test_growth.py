"""Where growth begins: spare objects that pile up, and more objects than demand explains."""

import pytest
from finding_rig import each_twin, tells
from ze_rig import Rig

from l0sim import EventPoolFlag, Holdings

RISES, SPARE_EVENTS, SPARE_POOLS, PER_QUEUE, PER_BATCH = 8, 100, 8, 128, 64


class Adapter(Rig):
    """Driver calls that an adapter makes, for a program that has `holdings` of it."""

    def __init__(self, **holdings):
        super().__init__("eager", moves_bytes=False)
        self.holdings = Holdings(**holdings) if holdings else None
        if self.holdings:
            self.act_as_an_adapter(self.holdings)
        self.commands, self._pool = self.immediate(in_order=True), self.pool(10_000)
        self._slots = iter(range(10_000))

    def new_event(self):
        self.begin_a_call()
        return self.new_event_in_the_same_call()

    def new_event_in_the_same_call(self):
        return self.ze.event_create(self._pool, next(self._slots))

    def signal(self, event, commands=None):
        self.ze.command_list_append_signal_event(commands or self.commands, event)
        return event

    def use(self, event, commands=None):
        """Afterwards it is spare."""
        self.ze.event_host_synchronize(self.signal(event, commands))
        return event

    def use_a_pool(self, flags=EventPoolFlag.HOST_VISIBLE):
        pool = self.pool(2, flags)
        self.ze.event_destroy(self.ze.event_create(pool, 0))
        return pool

    def steps_until_found(self, step, limit):
        """Return which call of `step`, counted from 1, draws a finding. None if none does."""
        for count in range(1, limit + 1):
            step()
            if self.findings:
                return count
        return None


def test_an_event_is_made_although_a_hundred_lie_spare():
    rig = Adapter()
    assert rig.steps_until_found(lambda: rig.use(rig.new_event()), 200) == SPARE_EVENTS + 1
    rig.use(rig.new_event())
    tells(
        rig.machine,
        """
        warning ZE-GROWTH x2, blame program, about ze_event[100], event_pool[0]
        driver events keep growing
        zeEventCreate(event_pool[0]) made ze_event[101].
        By then, 101 identical ones lay spare, and more with each round.
        """,
    )


def test_those_that_the_program_holds_are_not_spare():
    rig = Adapter(events=30, queues=1)
    assert rig.steps_until_found(lambda: rig.use(rig.new_event()), 200) == 30 + SPARE_EVENTS + 1
    tells(
        rig.machine,
        """
        error ZE-GROWTH, blame adapter, about ze_event[130]
        driver events keep growing while the program holds no more than before
        urEnqueueUSMFill() made ze_event[130].
        By then, 130 identical ones lay spare, and more with each round.
        """,
    )


def test_a_stock_must_rise_eight_times_however_large_it_is():
    rig = Adapter()

    def burst():
        for event in [rig.new_event() for _ in range(60)]:
            rig.use(event)

    assert rig.steps_until_found(burst, 20) == RISES + 1


@pytest.mark.parametrize(("kept", "more"), [(44, SPARE_EVENTS + 1), (45, SPARE_EVENTS - 45 + 1)])
def test_a_stock_that_falls_below_half_is_judged_afresh(kept, more):
    rig = Adapter()
    for event in [rig.use(rig.new_event()) for _ in range(92)][kept:]:
        rig.ze.event_destroy(event)
    assert rig.steps_until_found(lambda: rig.use(rig.new_event()), 200) == more


def test_so_is_the_stock_of_a_program_that_has_more_queues_than_before():
    rig = Adapter(queues=1)
    for _ in range(90):
        rig.use(rig.new_event())
    rig.holdings.queues += 1

    def burst():
        for event in [rig.new_event() for _ in range(30)]:
            rig.use(event)

    assert rig.steps_until_found(burst, 20) == RISES + 1


def test_an_event_that_is_used_again_is_no_longer_spare():
    rig = Adapter()

    def use_twice():
        rig.ze.event_host_reset(event := rig.use(rig.new_event()))
        rig.signal(event, regular)

    regular = rig.regular()
    assert rig.steps_until_found(use_twice, 150) is None


def test_nor_is_one_that_has_another_signal_to_come_when_the_first_is_seen():
    rig = Adapter()
    regular = rig.regular()

    def signal_twice():
        rig.signal(rig.signal(rig.new_event()), regular)
        rig.ze.command_list_host_synchronize(rig.commands)

    assert rig.steps_until_found(signal_twice, 150) is None


@pytest.mark.parametrize("wait", ["poll", "poll the list", "wait on another list"])
def test_only_a_blocking_wait_on_its_own_list_makes_an_event_spare(wait):
    rig = Adapter()
    other = rig.immediate()

    def step():
        event = rig.signal(rig.new_event())
        if wait == "poll":
            rig.ze.event_query_status(event)
        elif wait == "poll the list":
            rig.ze.command_list_host_synchronize(rig.commands, 0)
        else:
            rig.ze.command_list_append_wait_on_events(other, [event])
            rig.ze.command_list_host_synchronize(other)

    assert rig.steps_until_found(step, 150) is None


@pytest.mark.parametrize("timeout_ns", [1, 10**9])
def test_a_wait_for_the_list_covers_every_event_on_it(timeout_ns):
    rig = Adapter()
    rig.commands = rig.immediate()

    def step():
        for event in [rig.new_event() for _ in range(2)]:
            rig.ze.command_list_append_memory_fill(rig.commands, rig.buffer(), b"*", 8, event)
        rig.ze.command_list_host_synchronize(rig.commands, timeout_ns)

    assert rig.steps_until_found(step, 100) == SPARE_EVENTS // 2 + 1


def test_spare_events_of_another_kind_are_of_no_use():
    rig = Adapter()
    stamped = rig.pool(100, EventPoolFlag.HOST_VISIBLE | EventPoolFlag.KERNEL_TIMESTAMP)
    for index in range(90):
        rig.use(rig.new_event())
        rig.use(rig.ze.event_create(stamped, index))
    assert rig.findings == []


@pytest.mark.parametrize("lent", ["by the adapter", "for having no pool"])
def test_lent_events_are_judged_list_by_list(lent):
    rig = Adapter(queues=2, lends_events=lent == "by the adapter")
    lists = rig.commands, rig.immediate(in_order=True)
    make = rig.new_event if rig.holdings.lends_events else rig.counter

    def step():
        for commands in lists:
            rig.begin_a_call()
            rig.use(make(), commands)

    assert rig.steps_until_found(step, 200) == SPARE_EVENTS + 1


def test_events_with_a_pool_are_not_lent_unless_the_adapter_says_so():
    rig = Adapter(queues=2)
    lists = rig.commands, rig.immediate(in_order=True)
    steps = rig.steps_until_found(lambda: [rig.use(rig.new_event(), each) for each in lists], 200)
    assert steps == SPARE_EVENTS // 2 + 1


@pytest.mark.parametrize("lends", [False, True])
@pytest.mark.parametrize(("bursts", "is_growth"), [(1, False), (5, True)])
def test_a_burst_is_growth_only_if_more_of_them_follow(lends, bursts, is_growth):
    rig = Adapter(queues=1, cleanup_interval=0, lends_events=lends)
    for _ in range(bursts):
        rig.begin_a_call()
        for event in [rig.new_event_in_the_same_call() for _ in range(500)]:
            rig.use(event)
    assert bool(rig.findings) == is_growth


def test_bursts_that_double_do_not_hide_a_leak():
    rig = Adapter(queues=1, cleanup_interval=0, lends_events=True)
    sizes = (2**power for power in range(12))

    def burst():
        rig.begin_a_call()
        for _ in range(next(sizes)):
            rig.new_event_in_the_same_call()

    assert rig.steps_until_found(burst, 12) == 9


def test_a_pool_is_made_although_eight_lie_empty():
    rig = Adapter()
    assert rig.steps_until_found(rig.use_a_pool, 20) == SPARE_POOLS + 1
    tells(
        rig.machine,
        """
        warning ZE-GROWTH, blame program, about event_pool[9], ze_context[0]
        driver event pools keep growing
        zeEventPoolCreate(ze_context[0]) made event_pool[9].
        By then, 8 identical ones lay spare, and more with each round.
        """,
    )


@pytest.mark.parametrize("fate", ["refilled", "half full", "destroyed", "of two kinds"])
def test_pools_that_are_not_spare(fate):
    rig = Adapter()
    for turn in range(2 * SPARE_POOLS):
        if fate == "half full":
            rig.ze.event_destroy(rig.events(2)[0])
        elif fate == "of two kinds":
            rig.use_a_pool(turn % 2)
        elif fate == "refilled":
            rig.ze.event_create(rig.use_a_pool(), 1)
        else:
            rig.ze.event_pool_destroy(rig.use_a_pool())
    assert rig.findings == []


@pytest.mark.parametrize("queues", [0, 2])
def test_each_queue_may_account_for_128_lists_and_so_may_the_context(queues):
    rig = Adapter(queues=queues)
    allowed = (queues + 1) * PER_QUEUE
    assert rig.steps_until_found(rig.regular, 500) == allowed  # It had one already.


def test_the_excess_is_told_with_the_demand():
    rig = Adapter(events=3)
    queue = rig.queue()
    assert rig.steps_until_found(lambda: rig.ze.fence_create(queue), 200) == 3 + PER_QUEUE + 1
    rig.holdings.events = 0
    for _ in range(3 + PER_QUEUE):
        rig.queue()
    tells(
        rig.machine,
        """
        error ZE-GROWTH, blame adapter, about fence[131]
        driver fences keep growing while the program holds no more than before
        urEnqueueUSMFill() made fence[131].
        By then, 132 were alive, though the program never had more than 3 events and commands
            outstanding.
        error ZE-GROWTH, blame adapter, about ze_queue[131]
        driver command queues keep growing while the program holds no more than before
        urEnqueueUSMFill() made ze_queue[131].
        By then, 132 were alive, though the program never had more than 3 events and commands
            outstanding.
        """,
    )


def test_the_most_queues_that_the_program_ever_had_count():
    rig = Adapter(queues=1)
    rig.holdings.queues = 0
    assert rig.steps_until_found(rig.regular, 500) == 2 * PER_QUEUE


def test_each_event_may_have_a_pool_to_itself():
    rig = Adapter(queues=0)
    for _ in range(5):
        rig.new_event()
    assert rig.steps_until_found(rig.pool, 200) == 5 + PER_QUEUE


@pytest.mark.parametrize("lists", [0, 1, 2])
def test_each_list_may_keep_a_batch_of_events_and_those_that_await_cleanup(lists):
    rig = Adapter(cleanup_interval=10)
    rig.ze.command_list_destroy(rig.commands)
    for _ in range(lists):
        rig.regular()
    assert rig.steps_until_found(rig.new_event, 200) == max(lists, 1) * (10 + PER_BATCH) + 1


def test_v1s_habit_of_cleaning_up_every_thousand_events_is_the_default():
    rig = Adapter(queues=1)
    assert rig.steps_until_found(rig.new_event, 1100) == 1000 + PER_BATCH + 1


@pytest.mark.parametrize(
    ("lends", "queues", "sets"), [(False, 3, 1), (True, 0, 1), (True, 1, 1), (True, 3, 3)]
)
def test_each_lent_set_may_be_as_large_as_the_greatest_demand(lends, queues, sets):
    rig = Adapter(events=5, queues=queues, cleanup_interval=0, lends_events=lends)
    batches = 1 + lends  # One more set is lent to no list, for the program's reusable events.
    assert rig.steps_until_found(rig.new_event, 200) == sets * 5 + batches * PER_BATCH + 1


@pytest.mark.parametrize("captured", [False, True])
def test_demand_is_what_the_program_holds_and_the_commands_in_flight_or_recorded(captured):
    rig = Adapter(events=2, cleanup_interval=0)
    last = rig.capturing() if captured else rig.regular()
    for commands in [rig.commands] * 4 + [last] * 3:
        rig.ze.command_list_append_barrier(commands)
    rig.ze.command_list_host_synchronize(rig.commands)
    rig.ze.command_list_append_barrier(rig.commands)
    demand = 2 + 4 + (1 if captured else 3)
    assert rig.steps_until_found(rig.new_event, 200) == demand + 2 * PER_BATCH + 1


def test_work_that_waits_counts_twice_as_its_waits_are_passed_apart():
    rig = Adapter(cleanup_interval=0)
    commands, gate, buffer = rig.immediate(), rig.new_event(), rig.buffer()
    for offset in range(4):
        rig.fill(commands, buffer + offset, wait=[gate], size=1)
    demand, made = 2 * 3 + 1, 1
    assert rig.steps_until_found(rig.new_event, 200) == demand + 2 * PER_BATCH + 1 - made


@each_twin
def test_what_the_program_makes_beside_the_adapter_is_its_own(right):
    rig = Adapter(queues=0)
    if right:
        rig.host.current_thread.call = None
    for _ in range(PER_QUEUE + 10):
        rig.use(rig.new_event())
        rig.regular()
    assert len(rig.findings) == (0 if right else 2)


def test_so_is_what_it_made_before_and_to_destroy_that_earns_the_adapter_nothing():
    rig = Rig()
    own = [rig.regular() for _ in range(10)]
    rig.act_as_an_adapter(Holdings())
    for commands in own[:5]:
        rig.ze.command_list_destroy(commands)
    assert Adapter.steps_until_found(rig, rig.regular, 200) == PER_QUEUE + 1


def test_an_object_that_is_destroyed_makes_room_for_one_more():
    rig = Adapter(queues=0)
    for commands in [rig.regular() for _ in range(10)][:3]:
        rig.ze.command_list_destroy(commands)
    assert rig.steps_until_found(rig.regular, 200) == PER_QUEUE - 7


def test_memory_is_the_programs_to_ask_for():
    rig = Adapter(queues=0)
    assert rig.steps_until_found(rig.buffer, PER_QUEUE + 10) is None


@each_twin
def test_the_events_of_a_destroyed_list_are_spare(right):
    rig = Adapter(events=0, queues=1)
    kept = rig.new_event()

    def record_and_destroy():
        recorded = rig.ze.command_list_create(rig.context, rig.device)
        rig.signal(kept if right else rig.new_event(), recorded)
        rig.ze.command_list_destroy(recorded)
        rig.ze.event_destroy(rig.new_event())

    assert rig.steps_until_found(record_and_destroy, 200) == (None if right else SPARE_EVENTS)
