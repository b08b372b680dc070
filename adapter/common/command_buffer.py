"""What a command buffer is in every Python adapter: recorded once, and run once at a time."""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext

from adapter.api import handles
from adapter.api.commands import Command, Launch, LaunchUpdate
from adapter.api.types import UrError, UrResult
from adapter.common.buffer import resident, resident_for
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.failures import wind_down
from adapter.common.planning import PLANNERS
from adapter.common.updates import UpdatableLaunches
from adapter.common.work import Submit, Work
from adapter.pooling.keys import PooledEvent
from adapter.steps import step
from l0sim import ZeCommandList, ZeEvent

DriverCall = Callable[[], object]


class CommandBuffer(handles.CommandBuffer):
    """It holds its context, which a subclass does last in its constructor."""

    context: Context
    device: Device
    ze: ZeCommandList
    """The list that takes its launches."""

    def __init__(
        self, context: Context, device: Device, traits: handles.CommandBufferTraits
    ) -> None:
        self.context = context
        self.device = device
        self.updatable = traits.updatable
        self.buffers = {}
        self._steps = context.backend.steps
        self._lock = context.backend.lock("a command buffer's lock")
        self._launches = UpdatableLaunches(context, device) if traits.updatable else None
        self._points: list[PooledEvent | None] = []
        """The event of each sync point. Where a list keeps the order, one may have none."""
        self._kept: dict[handles.Handle, None] = {}
        self._closing: deque[DriverCall] | None = None
        """The calls that finalizing has yet to make. After a failure it goes on from there."""
        self._execution: tuple[handles.Event, ZeEvent] | None = None

    @abstractmethod
    def record(
        self, command: Command, work: Work, after: Sequence[PooledEvent | None], want_point: bool
    ) -> PooledEvent | None:
        """Append `work` behind those sync points. Return the event that it signals, if any."""

    @abstractmethod
    def closing_calls(self) -> Iterable[DriverCall]:
        """Return the calls that make the lists fit to run again, and close them."""

    @abstractmethod
    def enqueue_on(
        self, queue: handles.Queue, submit: Submit, wait: Sequence[handles.Event], want_event: bool
    ) -> handles.Event | None:
        """Take the step `before_rerun`, run the lists, and call `note_execution`."""

    @abstractmethod
    def give_up_lists(self) -> None:
        """Give back the lists and their events."""

    def append(self, command: Command, after: Sequence[int], want_point: bool) -> int | None:
        with resident_for(command, self.device), self._lock:
            self._require_finalized(False)
            if self._closing:
                raise UrError(UrResult.INVALID_OPERATION, f"{self} is partly finalized")
            if not all(0 <= point < len(self._points) for point in after):
                raise UrError(UrResult.INVALID_VALUE, f"{self} lacks a sync point of {after}")
            work = PLANNERS[type(command)](command, self.context, self.device)
            declared: AbstractContextManager[None] = nullcontext()
            if isinstance(command, Launch) and command.label is not None:
                declared = self._updatable().declaring(self.ze, command)
                self._keep(command.alternatives)
            with declared:
                event = self.record(command, work, [self._points[n] for n in after], want_point)
            self._keep(work.keeps)
            self._use(command.buffers)
            if not want_point:
                return None
            self._points.append(event)
            return len(self._points) - 1

    def finalize(self) -> None:
        with self._lock:
            self._require_finalized(False)
            if self._closing is None:
                self._closing = deque(self.closing_calls())
            while self._closing:
                self._closing[0]()
                self._closing.popleft()

    def update(self, change: LaunchUpdate) -> None:
        with resident(change.buffers, self.device), self._lock:
            self._require_finalized(True)
            self._updatable().check(change)
            self._steps[before_update](self)
            self.forget_execution()
            self._updatable().apply(self.ze, change)
            self._use(change.buffers)

    def run(
        self, queue: handles.Queue, submit: Submit, wait: Sequence[handles.Event], want_event: bool
    ) -> handles.Event | None:
        with self._lock:
            self._require_finalized(True)
            return self.enqueue_on(queue, submit, wait, want_event)

    def destroy(self) -> None:
        wind_down(lambda: self._steps[before_release](self))
        self.forget_execution()
        self._steps[dismantle](self)

    def free_parts(self) -> None:
        self.give_up_lists()
        self.context.events.retire_queue(self)
        for kept in self._kept:
            kept.drop()

    def note_execution(self, event: handles.Event, ze: ZeEvent) -> None:
        """Hold the event of the execution that has just been appended."""
        self.forget_execution()
        event.hold()
        self._execution = event, ze

    def await_execution(self) -> None:
        if self._execution is not None:
            self.context.driver.event_host_synchronize(self._execution[1])

    def forget_execution(self) -> None:
        execution, self._execution = self._execution, None
        if execution is not None:
            execution[0].drop()

    def _use(self, buffers: Sequence[handles.Buffer]) -> None:
        self.buffers |= dict.fromkeys(buffers)
        self._keep(self._steps[buffers_to_keep](buffers))

    def _keep(self, needed: Iterable[handles.Handle]) -> None:
        for kept in needed:
            if kept not in self._kept:
                self._kept[kept] = None
                kept.hold()

    def _updatable(self) -> UpdatableLaunches:
        if self._launches is None:
            raise UrError(UrResult.INVALID_OPERATION, f"{self} is not updatable")
        return self._launches

    def _require_finalized(self, wanted: bool) -> None:
        if (self._closing is not None and not self._closing) is not wanted:
            state = "not finalized" if wanted else "finalized already"
            raise UrError(UrResult.INVALID_OPERATION, f"{self} is {state}")


@step
def buffers_to_keep(used: Sequence[handles.Buffer]) -> Sequence[handles.Buffer]:
    """Each execution brings them to its device. Upstream leaves their lifetime to the program."""
    return used


@step
def before_update(commands: CommandBuffer) -> None:
    """The driver may not change a list that is running."""
    commands.await_execution()


@step
def before_rerun(commands: CommandBuffer) -> None:
    """The driver may not be given a list that is still running."""
    commands.await_execution()


@step
def before_release(commands: CommandBuffer) -> None:
    """UR lets a program release a command buffer that is running."""
    commands.await_execution()


@step
def dismantle(commands: CommandBuffer) -> None:
    """Its lists and events are the context's, which may have no other holder."""
    commands.free_parts()
    commands.context.drop()
