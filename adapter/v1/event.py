"""v1's events. Every command has one, whether or not the program asked for it."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from adapter.api import handles
from adapter.api.types import CommandType, ProfilingInfo, UrError, UrResult
from adapter.common.context import Context
from adapter.common.locks import AdapterLock
from adapter.common.profiling import span_ns
from adapter.pooling.keys import PooledEvent
from adapter.steps import step
from adapter.v1.native_event import NativeEvent
from l0sim import Pointer, ZeEvent, ZeResult

if TYPE_CHECKING:
    from adapter.v1.core import QueueCore
    from adapter.v1.lists import CommandList

_WAITS = CommandType.EVENTS_WAIT, CommandType.EVENTS_WAIT_WITH_BARRIER


class Event(handles.Event):
    """Its first reference is dropped by `clean_up`. Its list and each waiter hold another."""

    context: Context
    completed = False
    cleaned = False
    recycled = False
    """Whether its driver event served an earlier command of a discard queue."""
    position = 0
    dependencies: Sequence["Waited"] = ()
    keeps: Sequence[handles.Handle] = ()
    owns: Sequence[handles.Handle] = ()
    """What it drops when it is destroyed, whereas `keeps` go when it is cleaned up."""
    proxy: "Event | None" = None
    """What the host watches in place of a device-scope event."""
    timestamp: Pointer | None = None
    span: Callable[[], tuple[int, int]] | None = None
    """What gives the command's start and end, if its driver event does not."""

    def __init__(
        self,
        queue: "QueueCore",
        command_type: CommandType,
        pooled: PooledEvent,
        home: "CommandList | None",
        for_program: bool,
        discarded: bool,
    ) -> None:
        self.queue = queue
        self.context = queue.context
        self.type = command_type
        self.pooled: PooledEvent | None = pooled
        """None once the driver event has gone on to a later command."""
        self.ze = pooled.ze
        self.key = pooled.key
        self.discarded = discarded
        self.cacheable = not discarded
        self.for_program = for_program
        """Whether it was made to be handed out, and so starts with the program's reference."""
        self.user_references = int(for_program)
        self.references = 1 + for_program + (home is not None)
        self.home = home
        if home is not None:
            self.position = home.appended = home.appended + 1
            home.events.append(self)
        queue.handle.hold()

    @property
    def host_visible(self) -> "Event | None":
        return self if self.key.host_visible else self.proxy

    def retain(self) -> None:
        self.user_references += 1
        self.hold()

    def release(self) -> None:
        self.user_references -= 1
        steps, kind = self.context.backend.steps, self.type
        is_wait = kind in _WAITS and self.for_program
        if is_wait and self.completed and kind in steps[cleaned_on_release]():
            steps[release_finished_wait](self)
        else:
            self.drop()

    def command_queue(self) -> handles.Queue:
        return self.queue.handle

    def is_complete(self) -> bool:
        if self.queue.steps[lock_for_query](self.queue.lock):
            try:
                self.queue.steps[prepare_poll](self)
            finally:
                self.queue.lock.release()
        visible = self.host_visible
        return self.completed or (visible is not None and visible.poll())

    def native(self) -> ZeEvent:
        with self.queue.lock:
            self.queue.lists.submit_batch_of(self)
        return self.ze

    def poll(self) -> bool:
        return self.completed or self.ask_driver()

    def ask_driver(self) -> bool:
        return self.context.driver.event_query_status(self.ze) is ZeResult.SUCCESS

    def time_ns(self, moment: ProfilingInfo) -> int:
        if self.timestamp is not None:
            return self.queue.timestamps.time_ns(self, self.timestamp)
        if not self.key.profiling:
            reason = f"{self.queue.handle} was made without PROFILING_ENABLE"
            raise UrError(UrResult.PROFILING_INFO_NOT_AVAILABLE, reason)
        if moment is ProfilingInfo.COMMAND_COMPLETE:
            raise UrError(UrResult.UNSUPPORTED_ENUMERATION, "v1 has no COMMAND_COMPLETE time")
        if moment in (ProfilingInfo.COMMAND_QUEUED, ProfilingInfo.COMMAND_SUBMIT):
            return 0
        start_ns, end_ns = (
            self.span() if self.span else span_ns(self.context.driver, self.queue.device, self.ze)
        )
        return start_ns if moment is ProfilingInfo.COMMAND_START else end_ns

    def clean_up(self) -> None:
        """Let go of what a finished command needed. The caller holds the queue's lock."""
        self.completed = True
        if self.cleaned:
            return
        self.cleaned = True
        finished = self._take_dependencies() if self.dependencies else None
        if self.queue.last is self:
            self.queue.last = None
        for kept in self.keeps:
            kept.drop()
        self.drop()
        if finished:
            drop_finished(finished)

    def note_completion(self) -> Sequence["Waited"]:
        """A command that waited for it has finished. Hand over what it waited for itself."""
        self.completed = True
        return self._take_dependencies()

    def destroy(self) -> None:
        for owned in self.owns:
            owned.drop()
        # As upstream, a proxy is cached before its event, or destroyed after it.
        proxy_is_first = self.proxy is not None and not self.queue.settings.no_event_cache
        if self.proxy is not None and proxy_is_first:
            self.proxy.drop()
        if self.pooled is not None and self.cacheable:
            self.context.events.release(self.pooled, self.queue.handle, False)
        elif self.pooled is not None:
            self.queue.steps[release_internal](self.queue, self.pooled)
        if self.proxy is not None and not proxy_is_first:
            self.proxy.drop()
        self.queue.handle.drop()

    def _take_dependencies(self) -> Sequence["Waited"]:
        dependencies, self.dependencies = self.dependencies, ()
        return dependencies


Waited = Event | NativeEvent


@step
def new_event() -> type[Event]:
    """Return the class of a queue's events. Each command gets a new object."""
    return Event


@step
def cleaned_on_release() -> Sequence[CommandType]:
    """Return the commands whose completed event a release cleans up."""
    return _WAITS


def drop_finished(awaited: Sequence[Waited]) -> None:
    """Let go of the events that a finished command waited for, and of all that they waited for."""
    finished = deque(awaited)
    while finished:
        dependency = finished.popleft()
        finished += dependency.note_completion()
        dependency.drop()


@step
def release_finished_wait(event: Event) -> None:
    """Drop the program's reference to the event of a completed barrier or events-wait."""
    event.drop()
    if not event.destroyed:
        event.context.backend.steps[clean_up_wait](event)


@step
def clean_up_wait(event: Event) -> None:
    """An events-wait with no wait list is on no list, so nothing else would clean it up."""
    if not event.cleaned:
        # Another thread may clean it up while this one waits for the lock.
        event.hold()
        with event.queue.lock:
            event.clean_up()
        event.drop()


@step
def release_internal(queue: "QueueCore", pooled: PooledEvent) -> None:
    """Give back the driver event of a command whose event nobody asked for."""
    queue.context.events.release(pooled, queue.handle, True)


@step
def lock_for_query(lock: AdapterLock) -> bool:
    """A thread in a finish holds the lock, and may be waiting for the thread that asks."""
    return lock.acquire(blocking=False)


@step
def prepare_poll(event: Event) -> None:
    """A program that polls may make no other call, so the host must come to see the event."""
    if event.host_visible or event.completed:
        event.queue.lists.submit_batch_of(event)
    else:
        event.queue.lists.make_visible(event)
        event.queue.lists.submit_batches()


@step
def meet_released_queue(event: Event) -> None:
    """Its immediate lists went with its last release, which has retired their events."""


@step
def meet_deleted(event: Event) -> None:
    """Only a defect gets here. The heap checker has reported it, and the run goes on."""
