"""Runs a command buffer on driver queues, which is upstream's "wait event path".

A regular list cannot hold another, so events tie the recorded lists to the UR queue's own:

    the UR queue    waits for the dependencies, and signals `start`
    the reset list  resets the recorded events, and signals `all_reset`
    each list       waits for both and runs its commands; the compute list then signals `end`
    the UR queue    waits for `end`, resets those three, and signals the execution's event
"""

from collections.abc import Iterator, Sequence
from functools import partial

from adapter.common.command_buffer import DriverCall
from adapter.pooling.keys import PooledEvent
from adapter.steps import step
from adapter.v1.core import QueueCore
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.event import Waited, drop_finished
from adapter.v1.recorded_lists import RecordedLists
from adapter.v1.recovery import record
from adapter.v1.runner import Execution, Runner
from l0sim import Driver, ZeCommandList, ZeCommandQueue, ZeEvent, ZeFence


class Fences:
    """The execution's event tells its end, so it needs no fence."""

    def on(self, ze_queue: ZeCommandQueue) -> ZeFence | None:
        return None

    def latest(self) -> ZeFence | None:
        return None

    def close(self) -> None:
        pass


class RunnerByEvents(Runner):
    resets: ZeCommandList

    def __init__(self, lists: RecordedLists) -> None:
        super().__init__(lists)
        lists.open(with_copy_list=True)
        self.start, self.all_reset = lists.new_event(), lists.new_event()
        self.resets = lists.new_list(lists.device.compute_engines[0])
        self.end = lists.new_event()
        lists.hold_back([self.all_reset, self.start])
        self.awaited: list[Waited] | None = None
        """The held events that `start` is signalled after. None if there was no wait list."""
        self.reset_by_queue = self.steps[events_reset_by_queue](self)
        self.fences = self.steps[new_fences](self.driver)
        self._submitted: list[tuple[ZeCommandList, ZeCommandQueue]] = []
        """The lists of the latest execution that the driver has taken."""

    def closing_calls(self) -> Iterator[DriverCall]:
        driver, lists = self.driver, self.lists
        last = self.steps[join_lists](lists) if lists.in_order else [e.ze for e in lists.events]
        for event in (self.end, *lists.events):
            if event not in self.reset_by_queue:
                yield partial(driver.command_list_append_event_reset, self.resets, event.ze)
        if lists.in_order and not last:
            yield partial(driver.command_list_append_signal_event, lists.compute, self.end.ze)
        else:
            yield partial(driver.command_list_append_barrier, lists.compute, self.end.ze, last)
        yield partial(driver.command_list_append_signal_event, self.resets, self.all_reset.ze)

    def run(self, execution: Execution) -> None:
        queue, lists = execution.queue, self.lists
        self._submitted = []
        ze_queue = queue.lists.driver_queue(False)
        fence = self.fences.on(ze_queue)
        try:
            self.steps[signal_start](self, execution)
        finally:
            self.steps[hand_on_awaited](self, execution)
        self._execute(self.resets, ze_queue)
        self._execute(lists.compute, ze_queue, fence)
        if lists.copy and lists.copies:
            self._execute(lists.copy, self.steps[queue_for_copies](queue))
        event = execution.own_event()

        def conclude(target: ZeCommandList, signal: ZeEvent, _: Sequence[ZeEvent]) -> None:
            self.steps[await_end](self, target)
            if self.has_times(execution):
                self.save_times(event)
            self.driver.command_list_append_barrier(target, signal)

        record(event, execution.held, conclude)

    def start_behind_dependencies(self, execution: Execution) -> None:
        queue = execution.queue
        gathered = gather_dependencies(queue, execution.wait, False)
        if gathered or execution.wait:
            self.awaited = [*(self.awaited or ()), *gathered]
        if self.steps[host_may_start](self.awaited):
            self.driver.event_host_signal(self.start.ze)
        else:
            target = queue.lists.acquire(False, False, execution.held)
            waits = [each.ze for each in self.awaited or ()]
            self.driver.command_list_append_barrier(target.ze, self.start.ze, waits)
            queue.lists.submit(target, False, False)

    def let_end(self, execution: Execution) -> None:
        submitted = dict(self._submitted)
        copies_are_left = self.lists.copies and self.lists.copy not in submitted
        if self.lists.compute in submitted and copies_are_left:
            # The compute list waits for the copies' events, so the host signals them in turn.
            for waits, signal in [([self.all_reset.ze], None), *self.lists.copies]:
                for event in waits:
                    self.driver.event_host_synchronize(event)
                if signal is not None:
                    self.driver.event_host_signal(signal)
        for ze_queue in submitted.values():
            self.driver.command_queue_synchronize(ze_queue)

    def rewind(self) -> None:
        for event in self.reset_by_queue:
            self.driver.event_host_reset(event.ze)

    def close(self) -> None:
        self.lists.destroy_lists()
        self.lists.give_back([self.end])
        drop_finished(self.awaited or ())
        self.lists.give_back([self.start, self.all_reset])
        self.lists.close()
        self.fences.close()

    def _execute(
        self, recorded: ZeCommandList, ze_queue: ZeCommandQueue, fence: ZeFence | None = None
    ) -> None:
        self.driver.command_queue_execute_command_lists(ze_queue, [recorded], fence)
        self._submitted.append((recorded, ze_queue))


@step
def join_lists(lists: RecordedLists) -> Sequence[ZeEvent]:
    """Return what the end of an in-order compute list waits for: a last command that is a copy."""
    return lists.switch_to(lists.compute)


@step
def events_reset_by_queue(runner: RunnerByEvents) -> Sequence[PooledEvent]:
    """The list that waits for the end also resets it, so that its next wait sees no old signal."""
    return runner.start, runner.all_reset, runner.end


@step
def new_fences(driver: Driver) -> Fences:
    """Make what gives each execution its fence."""
    return Fences()


@step
def signal_start(runner: RunnerByEvents, execution: Execution) -> None:
    """Even with no wait list, it may have earlier commands of its queue to follow."""
    runner.start_behind_dependencies(execution)


@step
def host_may_start(awaited: Sequence[Waited] | None) -> bool:
    """The order that a queue leaves to its list shows in no event, so the list must start it."""
    return False


@step
def hand_on_awaited(runner: RunnerByEvents, execution: Execution) -> None:
    """The events that one execution waits for are released with its own."""
    execution.held += runner.awaited or ()
    runner.awaited = None


@step
def queue_for_copies(queue: QueueCore) -> ZeCommandQueue:
    """The copy list was made for the main copy engine, whichever the queue itself would use."""
    return queue.lists.driver_queue(True, queue.device.copy_engines[0])


@step
def await_end(runner: RunnerByEvents, target: ZeCommandList) -> None:
    """Only the end shows that the lists have seen the events that start them."""
    runner.driver.command_list_append_barrier(target, None, [runner.end.ze])
    for event in runner.reset_by_queue:
        runner.driver.command_list_append_event_reset(target, event.ze)
