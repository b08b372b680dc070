"""The contract checks keep nothing of released handles, or of work that the host has seen."""

from contextlib import suppress

import pytest
from contract_rig import FILL, Rig
from footprint import grows
from ur_rig import BATCHED, OUT_OF_ORDER, SIZE

from adapter import UrError
from l0sim import ZeError, ZeResult


def out_of_memory(*_):
    raise ZeError(ZeResult.OUT_OF_HOST_MEMORY, "there is none left")


class Story(Rig):
    def __init__(self, schedule):
        super().__init__(schedule=schedule)
        self.memory, self.ordered = self.usm("device", SIZE), self.queue()
        self.unordered, self.batched = self.queue(OUT_OF_ORDER), self.queue(BATCHED)
        self.last = self.ur.enqueue_events_wait(self.ordered, event=True)
        self.commands = self.ur.command_buffer_create_exp(self.context, self.device)

    def a_round(self):
        self.round(self.ordered, self.memory)

    def a_batch(self):
        self.round(self.batched, self.memory)

    def a_chain_of_events(self):
        earlier, self.last = (
            self.last,
            self.fill(self.ordered, self.memory, wait=[self.last], event=True),
        )
        self.release(earlier)
        self.ur.event_wait([self.last])

    def in_order_work_that_is_awaited_through_the_driver(self):
        self.fill(self.ordered, self.memory)
        self.drain()

    def out_of_order_work_that_is_awaited_through_the_driver(self):
        self.fill(self.unordered, self.memory)
        self.drain()

    def out_of_order_work_that_is_awaited_by_its_event(self):
        self.settle(self.fill(self.unordered, self.memory, event=True))

    def barriers(self):
        self.fill(self.unordered, self.memory)
        self.settle(self.ur.enqueue_events_wait_with_barrier(self.unordered, event=True))

    def a_queue_that_has_captured(self):
        ur = self.ur
        ur.queue_begin_graph_capture_exp(queue := ur.queue_create(self.context, self.device))
        self.fill(queue, self.memory)
        ur.graph_destroy_exp(ur.queue_end_graph_capture_exp(queue))
        self.fill(queue, self.memory)
        ur.queue_release(queue)

    def a_command_buffer(self):
        ur = self.ur
        commands = ur.command_buffer_create_exp(self.context, self.device)
        ur.command_buffer_append_usm_fill_exp(commands, self.memory, b"*", SIZE)
        ur.command_buffer_finalize_exp(commands)
        self.settle(ur.enqueue_command_buffer_exp(self.ordered, commands, event=True))
        ur.command_buffer_release_exp(commands)

    def an_imported_event(self):
        native = self.ur.event_get_native_handle(self.last)
        self.release(self.ur.event_create_with_native_handle(native, self.context))

    def calls_that_fail(self):
        with self.faulty(FILL, out_of_memory):
            with suppress(UrError):
                self.fill(self.ordered, self.memory)
            with suppress(UrError):
                self.ur.command_buffer_append_usm_fill_exp(self.commands, self.memory, b"*", SIZE)


@pytest.mark.parametrize("step", [name for name in vars(Story) if not name.startswith("_")])
@pytest.mark.parametrize("schedule", ["eager", "lazy"])
def test_nothing_is_kept_of(step, schedule):
    story = Story(schedule)
    assert not grows(story, getattr(story, step))
    assert story.rules == []
