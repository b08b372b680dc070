"""What v1's two ways to run a command buffer share: the execution's event, and recovery."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial

from attrs import define, field

from adapter.api.types import CommandType, UrError, UrResult
from adapter.common.command_buffer import DriverCall
from adapter.common.device import Device
from adapter.common.failures import unless_lost
from adapter.steps import step
from adapter.v1.core import QueueCore
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList
from adapter.v1.recorded_lists import RecordedLists
from adapter.v1.recovery import settle, undo
from l0sim import Pointer, ZeCommandList, ZeError, ZeEvent

_STAMPS = struct.Struct("2Q16x")
"""The global start and end in a `ze_kernel_timestamp_result_t`."""


@define(eq=False)
class Execution:
    """One enqueue of a command buffer, as far as it has got. The queue's lock is held."""

    queue: QueueCore
    wait: Sequence[Waited]
    want_event: bool
    held: list[Waited] = field(factory=list)
    """The events that it waits for, until its own event has them."""
    event: Event | None = None

    def own_event(self) -> Event:
        """Return its event, which the first call puts on the queue's next compute list."""
        if self.event is None:
            home = self.queue.lists.acquire(False, False, self.held)
            self.event = self.queue.steps[new_execution_event](self.queue, home, self.want_event)
            self.event.span = _no_times
        return self.event


class Runner(ABC):
    resets: ZeCommandList | None = None
    """The list that resets the recorded events between executions."""

    def __init__(self, lists: RecordedLists) -> None:
        self.lists = lists
        self.driver, self.steps = lists.driver, lists.steps

    @abstractmethod
    def closing_calls(self) -> Iterator[DriverCall]: ...

    @abstractmethod
    def run(self, execution: Execution) -> None:
        """Give the driver the lists, and append what signals the execution's event."""

    @abstractmethod
    def let_end(self, execution: Execution) -> None:
        """See that what the driver has of a failed execution ends, and wait for it."""

    @abstractmethod
    def rewind(self) -> None:
        """Put the events as an execution expects them, while nothing runs."""

    @abstractmethod
    def close(self) -> None: ...

    def enqueue(self, queue: QueueCore, wait: Sequence[Waited], want_event: bool) -> Event:
        execution = Execution(queue, wait, want_event)
        try:
            self.steps[prepare_execution](execution)
            self.run(execution)
            event = execution.own_event()
            assert event.home is not None
            self.lists.owner.note_execution(event, event.ze)
            queue.lists.submit(event.home, False, False)
        except ZeError:
            self.steps[abandon_execution](self, execution)
            raise
        return event

    def has_times(self, execution: Execution) -> bool:
        return self.lists.has_times and execution.queue.mode.profiling and execution.want_event

    def save_times(
        self, event: Event, signal: ZeEvent | None = None, wait: Sequence[ZeEvent] = ()
    ) -> None:
        """Have the list of `event` copy the commands' times, which the next execution replaces."""
        assert event.home is not None
        events = self.lists.events
        stamps = self.lists.context.backend.machine.host.malloc(_STAMPS.size * max(len(events), 1))
        places = [(each.ze, stamps + n * _STAMPS.size) for n, each in enumerate(events)]
        self.driver.command_list_append_query_kernel_timestamps(event.home.ze, places, signal, wait)
        if events:
            event.span = partial(_span_ns, self.lists.device, stamps, len(events))


def _no_times() -> tuple[int, int]:
    reason = "the command buffer is empty, is on in-order lists, or was made without profiling"
    raise UrError(UrResult.PROFILING_INFO_NOT_AVAILABLE, reason)


def _span_ns(device: Device, stamps: Pointer, count: int) -> tuple[int, int]:
    """Return the first start and the last end. The clock may wrap in between."""
    spans = list(_STAMPS.iter_unpack(stamps.view(count * _STAMPS.size).tobytes()))
    wrap, tick_ns = 1 << device.properties.kernel_timestamp_bits, device.properties.tick_ns
    origin = spans[0][0] - wrap // 2
    first = min((start - origin) % wrap for start, _ in spans)
    last = max((end - origin) % wrap for _, end in spans)
    start = (origin + first) % wrap
    return start * tick_ns, (start + last - first) * tick_ns


@step
def prepare_execution(execution: Execution) -> None:
    """Its event waits to be made: once that is on a list, the queue takes it for a command's."""


@step
def new_execution_event(queue: QueueCore, home: CommandList, want_event: bool) -> Event:
    """The command buffer waits for it on the host, so even an unwanted one is not discarded."""
    kind = CommandType.ENQUEUE_COMMAND_BUFFER_EXP
    return queue.supply.create(kind, home, for_program=want_event, host_visible=True)


@step
def abandon_execution(runner: Runner, execution: Execution) -> None:
    """Unlike other failed commands it blocks, as its events must be put right before the next."""
    runner.lists.owner.forget_execution()
    undo(execution.queue, execution.held, execution.event if execution.want_event else None)
    with unless_lost():
        runner.let_end(execution)
        settle(execution.queue)
        runner.rewind()
