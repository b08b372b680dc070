"""How maps and unmaps go through a v1 queue. Unlike other commands, they make their event first."""

from collections.abc import Callable, Sequence
from typing import cast

from adapter.api import handles
from adapter.api.types import CommandType
from adapter.common.buffer import Request
from adapter.common.context import Context
from adapter.common.work import marker, wait_then_signal
from adapter.pooling.keys import EventKind
from adapter.steps import step
from adapter.v1.core import QueueCore
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.event import Event, Waited
from adapter.v1.queue import Queue
from adapter.v1.recovery import own_command, record, undo
from l0sim import Pointer, ZeCommandList, ZeError, ZeEvent


class StagedView(handles.Handle):
    """The host memory of a mapping, which the event of its unmap owns."""

    kind = "view"
    context: Context

    def __init__(self, context: Context, view: Pointer) -> None:
        self.context = context
        self._view = view

    def destroy(self) -> None:
        self.context.give_back(self._view)


def map_by_copy(
    request: Request, view: Pointer, source: Callable[[], Pointer], size: int
) -> Event | None:
    def append(target: ZeCommandList, signal: ZeEvent, wait: Sequence[ZeEvent]) -> None:
        driver = _core_of(request).driver
        driver.command_list_append_memory_copy(target, view, source(), size, signal, wait)

    return _on_a_list(request, CommandType.MEM_BUFFER_MAP, append)


def unmap_by_copy(
    request: Request,
    destination: Callable[[], Pointer],
    view: Pointer,
    size: int,
    owns: Sequence[StagedView],
) -> Event | None:
    """With no `size` it only takes its place in the order."""
    driver = _core_of(request).driver

    def append(target: ZeCommandList, signal: ZeEvent, wait: Sequence[ZeEvent]) -> None:
        driver.command_list_append_memory_copy(target, destination(), view, size, signal, wait)

    how = append if size else wait_then_signal(driver)
    return _on_a_list(request, CommandType.MEM_UNMAP, how, owns)


def map_on_host(request: Request, copy: Callable[[], None]) -> Event | None:
    return _on_host(request, CommandType.MEM_BUFFER_MAP, copy)


def unmap_on_host(request: Request, copy: Callable[[], None]) -> Event | None:
    return _on_host(request, CommandType.MEM_UNMAP, copy)


def listless_event(request: Request, command_type: CommandType) -> Event:
    """Return the event of a command that no list will get, holding what that command follows."""
    core, wanted = _core_of(request), request.want_event
    with core.lock, own_command(core) as waits:
        waits += gather_dependencies(core, cast("Sequence[Waited]", request.wait), False)
        event = core.supply.create(command_type, None, for_program=wanted, discarded=not wanted)
        event.dependencies = waits
    return event


def _core_of(request: Request) -> QueueCore:
    return cast(Queue, request.queue).core


def _on_a_list(
    request: Request,
    command_type: CommandType,
    append: Callable[..., None],
    owns: Sequence[StagedView] = (),
) -> Event | None:
    core, wanted = _core_of(request), request.want_event
    backend = core.context.backend
    waits: list[Waited] = []
    event = command_list = None
    with core.lock:
        backend.spend(backend.costs.v1_command_ns)
        try:
            waits = gather_dependencies(core, cast("Sequence[Waited]", request.wait), False)
            event = core.supply.create(command_type, None, for_program=wanted, discarded=not wanted)
            event.home = command_list = core.lists.acquire(False, False, waits)
            event.position = command_list.appended = command_list.appended + 1
            command_list.events.append(event)
            event.hold()
            record(event, waits, append)
            # As upstream, it does not know its list, so a wait for it retires nothing there.
            event.home, event.owns = None, owns
            core.lists.submit(command_list, request.blocking, False)
        except ZeError:
            if event is not None and command_list is None:
                event.clean_up()
            elif event is not None and not event.destroyed:
                # The mapping stays open.
                event.owns = ()
            undo(core, waits, event if wanted else None)
            raise
    return event if wanted else None


def _on_host(request: Request, command_type: CommandType, copy: Callable[[], None]) -> Event | None:
    core, event = _core_of(request), listless_event(request, command_type)
    try:
        if request.wait:
            core.context.backend.wait(request.wait)
        if core.steps[follows_queue](core):
            request.queue.finish()
        copy()
        if core.steps[needs_host_signal](event):
            core.driver.event_host_signal(event.ze)
    except ZeError:
        with core.lock:
            # They may be pending, and a clean-up would take them as complete.
            waits, event.dependencies = list(event.dependencies), ()
            event.clean_up()
            undo(core, waits, event if request.want_event else None)
        raise
    event.completed = True
    core.steps[end_listless](event)
    return event if request.want_event else None


@step
def follows_queue(queue: QueueCore) -> bool:
    """Whether the host finishes the queue before it maps, as a barrier holds back a map too."""
    may_have_barrier = queue.active_barriers or not queue.settings.barrier_on_all_engines
    return queue.mode.in_order or bool(may_have_barrier)


@step
def needs_host_signal(event: Event) -> bool:
    """The host cannot signal a counter-based event, which is complete while nothing uses it."""
    return event.key.kind is EventKind.REGULAR


@step
def map_without_copy(request: Request) -> Event | None:
    """The host may write only once the commands that the map follows have run."""
    queue = cast(Queue, request.queue)
    work = marker(queue.context.driver, CommandType.MEM_BUFFER_MAP)
    return queue.submit_work(work, request.wait, request.want_event, request.blocking)


@step
def end_listless(event: Event) -> None:
    """No list will clean up the event of a command that the host has completed."""
    with event.queue.lock:
        event.clean_up()
