"""A command buffer: one regular list, with an event for each sync point that was asked for."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

from adapter.api import handles
from adapter.api.commands import Command, Launch, LaunchUpdate
from adapter.api.types import UrError, UrResult
from adapter.common.buffer import resident
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.failures import wind_down
from adapter.common.planning import PLANNERS
from adapter.common.updates import UpdatableLaunches
from adapter.common.work import Submit, Work
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.steps import step
from l0sim import ZeCommandList


class CommandBuffer(handles.CommandBuffer):
    context: Context
    device: Device
    ze: ZeCommandList

    def __init__(
        self, context: Context, device: Device, in_order: bool, updatable: bool, kind: EventKind
    ) -> None:
        self.context = context
        self.device = device
        self.in_order = in_order
        self.updatable = updatable
        self.buffers = {}
        self.key = EventKey(kind, True, False, False, device.ze)
        self._lock = context.backend.lock("a command buffer's lock")
        self._launches = UpdatableLaunches(context, device) if updatable else None
        self._points: list[PooledEvent] = []
        self._awaited: dict[PooledEvent, None] = {}
        self._kept: dict[handles.Handle, None] = {}
        self._finalized = False
        self._execution: handles.Event | None = None

    @abstractmethod
    def execution(self) -> Work:
        """Return the work that runs the list from a queue."""

    def enqueue_on(
        self, queue: handles.Queue, submit: Submit, wait: Sequence[handles.Event]
    ) -> handles.Event | None:
        return submit(self.execution(), wait, True)

    def end_recording(self) -> None:
        """Append what makes the list fit to run again."""
        ze = self.context.driver
        if self.key.kind is not EventKind.REGULAR:
            return
        ze.command_list_append_barrier(self.ze)
        for point in self._points:
            if point in self._awaited:
                ze.command_list_append_event_reset(self.ze, point.ze)
        if self._awaited:
            ze.command_list_append_barrier(self.ze)

    def append(self, command: Command, after: Sequence[int], want_point: bool) -> int | None:
        with resident(command.buffers, self.device, None, True), self._lock:
            self._require_finalized(False)
            if not all(0 <= point < len(self._points) for point in after):
                raise UrError(UrResult.INVALID_VALUE, f"{self} lacks a sync point of {after}")
            work = PLANNERS[type(command)](command, self.context, self.device)
            if isinstance(command, Launch) and command.label is not None:
                self._updatable().declare(self.ze, command)
                self._keep(command.alternatives)
            waits = [self._points[point] for point in after]
            self._awaited |= dict.fromkeys(waits)
            if want_point:
                self._points.append(self.context.events.acquire(self.key, self))
            signal = self._points[-1].ze if want_point else None
            work.append(self.ze, *work.operands, signal, [point.ze for point in waits])
            self.buffers |= dict.fromkeys(command.buffers)
            self._keep((*work.keeps, *command.buffers))
            return len(self._points) - 1 if want_point else None

    def finalize(self) -> None:
        with self._lock:
            self._require_finalized(False)
            self.end_recording()
            self.context.driver.command_list_close(self.ze)
            self._finalized = True

    def update(self, change: LaunchUpdate) -> None:
        with resident(change.buffers, self.device, None, True), self._lock:
            self._require_finalized(True)
            self._updatable().check(change)
            self.context.backend.steps[before_update](self)
            self._updatable().apply(self.ze, change)
            self.buffers |= dict.fromkeys(change.buffers)
            self._keep(change.buffers)

    def run(
        self, queue: handles.Queue, submit: Submit, wait: Sequence[handles.Event], want_event: bool
    ) -> handles.Event | None:
        with self._lock:
            self._require_finalized(True)
            self.await_execution()
            event = self._execution = self.enqueue_on(queue, submit, wait)
            if event and want_event:
                event.retain()
            return event if want_event else None

    def destroy(self) -> None:
        wind_down(self.await_execution)
        if self._execution is not None:
            self._execution.release()
        self.give_up_list()
        for point in self._points:
            self.context.events.release(point, self, False)
        self.context.events.retire_queue(self)
        for kept in self._kept:
            kept.drop()
        self.context.drop()

    @abstractmethod
    def give_up_list(self) -> None: ...

    def await_execution(self) -> None:
        if self._execution is not None:
            self.context.backend.wait([self._execution])
            self._execution.release()
            self._execution = None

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
        if self._finalized is not wanted:
            state = "not finalized" if wanted else "finalized already"
            raise UrError(UrResult.INVALID_OPERATION, f"{self} is {state}")


@step
def before_update(commands: CommandBuffer) -> None:
    """The driver may not change a list that is running."""
    commands.await_execution()
