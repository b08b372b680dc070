"""Runs a command buffer in the queue's immediate list: upstream's "immediate append path".

The compute list is followed by the reset list, which makes the recorded events ready for the next
execution and signals `all_reset`. In-order lists with counter-based events need no reset list.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from adapter.common.command_buffer import DriverCall
from adapter.pooling.keys import EventKind, PooledEvent
from adapter.steps import step
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.recorded_lists import RecordedLists
from adapter.v1.recovery import record
from adapter.v1.runner import Execution, Runner
from l0sim import ZeCommandList, ZeEvent


class AppendedRunner(Runner):
    """It records no copy list, which would have to follow the queue from another list."""

    def __init__(self, lists: RecordedLists) -> None:
        super().__init__(lists)
        modes = lists.modes
        counts = lists.in_order and modes.has_counter_events
        self.signalled: list[PooledEvent] = []
        """The events that an execution signals, besides the recorded ones."""
        self.open_lists(EventKind.COUNTER if counts else EventKind.REGULAR)
        self._computed = lists.new_event() if lists.has_times else None
        self._gates: list[PooledEvent] = []
        """Empty, or `all_reset` and the event that starts the reset list."""
        if not counts:
            self._gates.append(lists.new_event())
            self.resets = lists.new_list(lists.device.compute_engines[0])
            self._gates.append(lists.new_event())
        lists.hold_back(self._gates[:1])

    def open_lists(self, kind: EventKind) -> None:
        self.lists.open(with_copy_list=False)

    def closing_calls(self) -> Iterator[DriverCall]:
        if self.resets is None:
            return
        driver, (all_reset, end) = self.driver, self._gates
        yield partial(driver.command_list_append_barrier, self.resets, None, [end.ze])
        for event in self._used_events():
            yield partial(driver.command_list_append_event_reset, self.resets, event.ze)
        yield partial(driver.command_list_append_barrier, self.resets, all_reset.ze)
        yield partial(driver.command_list_append_event_reset, self.lists.compute, all_reset.ze)
        yield partial(driver.event_host_signal, all_reset.ze)

    def gather(self, execution: Execution) -> list[ZeEvent]:
        """Return what the execution waits for, which it now holds."""
        waits = gather_dependencies(execution.queue, execution.wait, False)
        execution.held += waits
        return [each.ze for each in waits]

    def run(self, execution: Execution) -> None:
        driver = self.driver
        append = driver.command_list_immediate_append_command_lists_exp
        waits = self.gather(execution)
        event = execution.own_event()

        def run_lists(target: ZeCommandList, signal: ZeEvent, _: Sequence[ZeEvent]) -> None:
            early, late = self.steps[place_signal](signal) if self.resets else (signal, None)
            if self._computed and self.has_times(execution):
                append(target, [self.lists.compute], self._computed.ze, waits)
                self.save_times(event, early, [self._computed.ze])
            else:
                append(target, [self.lists.compute], early, waits)
            if self.resets:
                driver.command_list_append_barrier(target, self._gates[1].ze)
                append(target, [self.resets], late)

        record(event, execution.held, run_lists)

    def let_end(self, execution: Execution) -> None:
        """All of it is on the queue's own list, and waits for nothing that has yet to come."""

    def rewind(self) -> None:
        if self.resets is not None:
            for event in self._used_events():
                self.driver.event_host_reset(event.ze)
            self.driver.event_host_signal(self._gates[0].ze)

    def close(self) -> None:
        self.lists.destroy_lists()
        self.lists.give_back([*reversed(self._gates), *self.own_events(), self._computed])
        self.lists.close()

    def own_events(self) -> Sequence[PooledEvent]:
        """Return those that `open_lists` has made."""
        return ()

    def _used_events(self) -> list[PooledEvent]:
        events = *self.lists.events, *self.signalled, self._computed, self._gates[1]
        return [event for event in events if event is not None]


@step
def new_appended_runner(lists: RecordedLists) -> Runner:
    """Make the part that runs a command buffer in a queue's immediate list."""
    return AppendedRunner(lists)


@step
def place_signal(signal: ZeEvent) -> tuple[ZeEvent | None, ZeEvent | None]:
    """Return what is signalled before the reset list, and after it. That list is in use too."""
    return None, signal
