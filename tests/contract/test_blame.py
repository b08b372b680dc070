"""Whose fault a race is, and the races that only the order of the program's own calls shows."""

import pytest
from contract_rig import FILL, WAIT, Rig, without_waits
from finding_rig import each_twin
from ur_rig import BATCHED, OUT_OF_ORDER, SIZE, each_adapter

from l0sim import KernelCode
from l0sim.device.memory import Access

RACE = "ZE-MEM-RACE"
LUCK = "by luck: that happens to order them"
LATE_WRITE = KernelCode("late", touches=lambda data: [Access(data, SIZE, True)])


class Story(Rig):
    def __init__(self, adapter="v2", schedule="lazy", **options):
        super().__init__(adapter, schedule, **options)
        self.memory = self.usm("shared", SIZE)

    def write(self, queue, **options):
        return self.fill(queue, self.memory, event=True, **options)

    def write_late(self, queue, **options):
        kernel = self.kernel(LATE_WRITE, [self.memory])
        return self.ur.enqueue_kernel_launch(queue, kernel, event=True, **options)

    def read(self):
        self.host.read(self.memory, SIZE)

    def new_queue(self, flags=0):
        return self.ur.queue_create(self.context, self.device, flags)

    def losing_waits(self):
        return self.faulty(FILL, without_waits)

    @property
    def blames(self):
        return [found.blame for found in self.machine.findings if found.rule == RACE]

    @property
    def words(self):
        races = (found for found in self.machine.findings if found.rule == RACE)
        return " ".join(line for found in races for line in found.details)


@each_adapter
@each_twin
def test_a_missing_dependency_is_the_programs(adapter, right):
    story = Story(adapter)
    first = story.write(story.new_queue())
    story.write(story.new_queue(), wait=[first] * right)
    assert story.blames == ["program"] * (not right)
    assert right or "in the wait list at" in story.words


@each_adapter
@each_twin
def test_so_is_a_missing_wait(adapter, right):
    story = Story(adapter)
    written = story.write(story.new_queue())
    story.settle(written if right else story.work(story.new_queue(), event=True))
    story.read()
    assert story.blames == ["program"] * (not right)
    assert right or "Missing: urEventWait on the event of" in story.words


def test_a_lost_wait_list_is_the_adapters():
    story = Story()
    first = story.write(story.new_queue())
    with story.losing_waits():
        story.write(story.new_queue(), wait=[first])
    assert story.blames == ["adapter"]
    assert "the adapter lost that order" in story.words
    assert "whose event is in its wait list" in story.words


@pytest.mark.parametrize("lost", [0, 1])
def test_so_is_one_lost_link_of_a_chain_whose_middle_the_host_has_waited_for(lost):
    story = Story()
    last, queues = story.write(story.new_queue()), [story.new_queue(), story.new_queue()]
    links = []
    for number, queue in enumerate(queues):
        with story.faulty(FILL, without_waits, unless=number != lost):
            last = story.work(queue, wait=[last], event=True)
        links += [last, *(story.work(queue, event=True) for _ in range(20))]
    story.write_late(queues[-1])
    story.settle(links[-1])
    story.drain()
    assert story.blames == ["adapter"]
    assert "before it on that in-order queue" in story.words


def test_so_is_a_lost_barrier():
    story = Story()
    queue = story.new_queue(OUT_OF_ORDER)
    story.write(queue)
    with story.faulty(WAIT, lambda *_: None):
        story.ur.enqueue_events_wait_with_barrier(queue)
    story.write(queue)
    assert story.blames == ["adapter"]
    assert "a barrier of its queue" in story.words


@pytest.mark.parametrize("write", [Story.write, Story.write_late])
@pytest.mark.parametrize("by_the_host", [False, True])
def test_so_is_what_follows_a_wait_that_returned_early(write, by_the_host):
    story = Story()
    written = write(story, story.new_queue())
    behind = story.work(story.new_queue(), wait=[written], event=True)
    with story.impatient():
        story.ur.event_wait([behind])
    story.read() if by_the_host else story.write(story.new_queue())
    story.drain()
    assert story.blames == ["adapter"]
    assert "is over after urEventWait" in story.words


def test_a_wait_that_returns_early_after_the_race_does_not_excuse_it():
    story = Story()
    written = story.write_late(story.new_queue())
    story.read()
    with story.impatient():
        story.ur.event_wait([written])
    story.drain()
    assert story.blames == ["program"]


def test_nor_does_a_broken_promise_that_the_device_alone_links_to_it():
    story = Story()
    first, queue = story.write(story.new_queue()), story.new_queue(OUT_OF_ORDER)
    with story.losing_waits():
        story.work(queue, wait=[first])
    for _ in range(3):
        story.work(queue)
    story.write(queue)
    story.drain()
    assert (story.blames, "UR-ORDER" in story.rules) == (["program"], True)


@each_twin
@pytest.mark.parametrize("write", [Story.write, Story.write_late])
def test_v2_deals_the_first_and_the_fifth_command_onto_one_list(write, right):
    story = Story()
    queue = story.new_queue(OUT_OF_ORDER)
    first = write(story, queue)
    for _ in range(3):
        story.work(queue)
    write(story, queue, wait=[first] * right)
    story.ur.queue_finish(queue)
    assert story.blames == ["program"] * (not right)
    assert right or LUCK in story.words


@each_twin
def test_on_v1_a_wait_holds_back_all_later_commands(right):
    story = Story("v1")
    queue = story.new_queue(OUT_OF_ORDER)
    first = story.write(queue)
    behind = story.work(queue, wait=[first], event=True)
    story.write(queue, wait=[behind] * right)
    assert story.blames == ["program"] * (not right)


def waited_for_by_luck(story):
    """Leave a write that the host has seen end, though the program waited for another command."""
    queue = story.new_queue(OUT_OF_ORDER)
    written = story.write(queue)
    story.settle([story.work(queue, event=True) for _ in range(4)][-1])
    return queue, written


def test_a_wait_for_the_wrong_event_may_cover_the_right_one():
    story = Story()
    waited_for_by_luck(story)
    story.read()
    assert (story.blames, LUCK in story.words) == (["program"], True)


@pytest.mark.parametrize(
    "way_round",
    [
        lambda story, queue, event: story.ur.event_get_native_handle(event),
        lambda story, queue, event: story.ur.queue_get_native_handle(queue),
        lambda story, queue, event: story.ur.queue_release(queue),
        lambda story, queue, event: story.drain(),
        lambda story, queue, event: story.is_complete(event),
    ],
)
def test_unless_the_program_has_another_way_to_know(way_round):
    story = Story()
    way_round(story, *waited_for_by_luck(story))
    story.read()
    assert story.blames == []


def test_the_report_says_when_it_can_no_longer_tell():
    story = Story()
    story.ur.queue_get_native_handle(story.new_queue())
    assert ["urQueueGetNativeHandle" in gap for gap in story.machine.sight.gaps] == [True]


@each_adapter
def test_a_finish_covers_what_the_adapter_had_seen_long_before(adapter):
    story = Story(adapter, "eager")
    queue, _ = waited_for_by_luck(story)
    for _ in range(20):
        story.settle(story.work(queue, event=True))
    story.ur.queue_finish(queue)
    story.read()
    assert story.blames == []


@each_twin
@pytest.mark.parametrize("by_the_host", [False, True])
def test_a_batch_is_judged_from_its_enqueue_and_not_its_submission(by_the_host, right):
    story = Story("v1", device="dg2")
    batched, other = story.new_queue(BATCHED), story.new_queue()
    access = story.read if by_the_host else lambda: story.settle(story.write(other))
    if right:
        access()
    story.write(batched)
    if not right:
        access()
    story.ur.queue_finish(batched)
    assert story.blames == ["program"] * (not right)


@each_adapter
@each_twin
def test_the_commands_of_a_command_buffer_need_their_sync_points(adapter, right):
    story = Story(adapter)
    ur, memory = story.ur, story.memory
    commands = ur.command_buffer_create_exp(story.context, story.device)
    point = ur.command_buffer_append_usm_fill_exp(commands, memory, b"a", SIZE, sync_point=True)
    ur.command_buffer_append_usm_fill_exp(commands, memory, b"b", SIZE, after=[point] * right)
    ur.command_buffer_finalize_exp(commands)
    # Each run follows the one before, on whichever queue.
    runs = [ur.enqueue_command_buffer_exp(story.new_queue(), commands, event=True) for _ in "ab"]
    story.settle(runs[-1])
    story.read()
    assert story.blames == ["program"] * (not right)
    assert right or "Missing: a sync point from" in story.words


@pytest.mark.parametrize(("under_sycl", "blame"), [(False, "program"), (True, "runtime")])
def test_sycl_must_order_the_copies_of_a_buffer(under_sycl, blame):
    story = Story()
    story.machine.arbiter.reads_a_sycl_log = under_sycl
    buffer = story.ur.mem_buffer_create(story.context, SIZE)
    for _ in range(2):
        story.ur.enqueue_mem_buffer_fill(story.new_queue(), buffer, b"a", 0, SIZE)
    assert story.blames == [blame]
