"""The machine keeps nothing of work that the host has seen, or of objects that are destroyed."""

import pytest
from footprint import grows
from ze_rig import ADD, SIZE, Rig

from l0sim import Holdings


class Story(Rig):
    def __init__(self, schedule):
        super().__init__(schedule)
        self.commands, self.memory = self.immediate(in_order=True), self.buffer(1000 * SIZE)
        self.slots, self.code, self.last = self.pool(2), self.kernel(ADD), self.counter()
        self.turns = iter(range(1000))

    def finish(self, commands=None):
        self.ze.command_list_host_synchronize(commands or self.commands)

    def an_event_with_a_pool(self):
        event = self.ze.event_create(self.slots, 0)
        self.fill(self.commands, self.memory, signal=event)
        self.ze.event_host_synchronize(event)
        self.ze.event_destroy(event)

    def an_event_that_is_never_used(self):
        self.ze.event_destroy(self.counter())

    def an_immediate_list(self):
        commands = self.immediate(in_order=True)
        self.fill(commands, self.memory, signal=self.last, wait=[self.last])
        self.ze.command_list_destroy(commands)

    def a_queue(self):
        commands, event = self.regular(), self.ze.event_create(self.slots, 0)
        self.fill(commands, self.memory, signal=event)
        self.ze.command_queue_synchronize(queue := self.submit(commands))
        self.ze.command_queue_destroy(queue)
        self.ze.command_list_destroy(commands)
        self.ze.event_destroy(event)

    def a_graph_with_a_fork(self):
        ze, fork, event = self.ze, self.immediate(in_order=True), self.graph_event()
        ze.command_list_begin_graph_capture(self.commands)
        ze.command_list_append_signal_event(self.commands, event)
        self.fill(fork, self.memory, signal=event, wait=[event])
        ze.command_list_append_wait_on_events(self.commands, [event])
        graph = ze.command_list_end_graph_capture(self.commands)
        self.replay(self.commands, executable := ze.graph_instantiate(graph))
        ze.executable_graph_destroy(executable)
        ze.graph_destroy(graph)
        ze.event_destroy(event)
        ze.command_list_destroy(fork)

    def a_chain_of_waits(self):
        self.fill(self.commands, self.memory, signal=self.last, wait=[self.last])
        self.fill(self.commands, self.memory, signal=self.last, wait=[self.last])
        self.finish()

    def a_wait_that_comes_before_its_signal(self):
        event = self.ze.event_create(self.slots, 0)
        self.fill(self.commands, self.memory, wait=[event])
        self.ze.event_host_signal(event)
        self.finish()
        self.ze.event_destroy(event)

    def signals_that_are_only_polled(self):
        self.ze.command_list_append_signal_event(self.commands, self.last)
        while self.ze.event_query_status(self.last):
            pass

    def waits_that_expire(self):
        event = self.ze.event_create(self.slots, 0)
        self.ze.event_host_synchronize(event, 1)
        self.ze.event_destroy(event)

    def ranges_that_move_on(self):
        piece = self.memory + SIZE * next(self.turns)
        self.fill(self.commands, piece, size=8)
        self.copy(self.commands, piece + 16, piece, size=8)
        self.finish()

    def host_writes_of_ever_more(self):
        self.copy(self.commands, self.memory + 900 * SIZE, self.memory + 901 * SIZE)
        self.host.write(self.memory, bytes(1 + next(self.turns)))
        self.finish()

    def a_host_function(self):
        self.ze.command_list_append_host_function(
            self.commands, lambda: self.value(self.memory), self.last, [self.last]
        )
        self.finish()


STEPS = [name for name in vars(Story) if name != "finish" and not name.startswith("_")]


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("by", ["the program", "an adapter", "the program beside an adapter"])
def test_nothing_is_kept_of(step, by):
    story = Story("timed" if by == "the program" else "lazy")
    if by != "the program":
        story.act_as_an_adapter(Holdings(queues=1))
    if "beside" in by:
        story.host.current_thread.call = None
    assert not grows(story.machine, getattr(story, step))
    assert story.findings == []


def test_work_that_the_host_has_not_seen_is_kept():
    story = Story("timed")
    assert grows(story.machine, lambda: story.fill(story.commands, story.memory))
