"""v1's queue: the way of a command through its parts, and its lifetime."""

from collections.abc import Callable, Sequence
from typing import cast

from adapter.api import handles
from adapter.api.commands import Command
from adapter.api.types import CommandType, QueueFlag
from adapter.common import queue
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.failures import wind_down
from adapter.common.planning import PLANNERS
from adapter.common.work import Work
from adapter.steps import step
from adapter.v1 import barriers
from adapter.v1.core import QueueCore
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.engines import CopyChoice
from adapter.v1.event import Event, Waited
from adapter.v1.lists import Lists, retire
from adapter.v1.mode import QueueMode
from adapter.v1.recovery import record, settle, undo
from l0sim import ZeError

# v1 sends USM commands through its buffer code, and labels them so.
_LABELS = {
    CommandType.USM_FILL: CommandType.MEM_BUFFER_FILL,
    CommandType.USM_MEMCPY: CommandType.MEM_BUFFER_COPY,
    CommandType.USM_MEMCPY_2D: CommandType.MEM_BUFFER_COPY_RECT,
}


@step
def submit_before_poll(queue: QueueCore) -> None:
    """A program that polls for an empty queue may make no other call that would submit a batch."""
    queue.lists.submit_batches()


@step
def end_work(queue: QueueCore) -> None:
    """The program cannot repeat its last release, so that gives all back even if its wait fails."""

    def wait_for_all() -> None:
        settle(queue)
        queue.lists.submit_batches()
        queue.lists.synchronize()

    try:
        wind_down(wait_for_all)
    finally:
        give_back(queue, queue.lists.give_up())


def give_back(queue: QueueCore, events: Sequence[Event]) -> None:
    """Retire the last `events` of a queue, and let go of those that it holds itself."""
    retire(events)
    barriers.set_active_barriers(queue, [])
    for event in (*(queue.leftovers or ()), *queue.kept_for_next):
        event.drop()


class Queue(queue.Queue):
    """Each of its events holds it. Its work ends with the program's last reference."""

    def __init__(
        self,
        context: Context,
        device: Device,
        flags: QueueFlag,
        mode: QueueMode,
        make_lists: Callable[[QueueCore], Lists],
        has_copy_engines: bool = False,
    ) -> None:
        super().__init__(context, device, flags, mode.in_order, PLANNERS)
        self.core = QueueCore(self, context, device, mode, self.lock, make_lists)
        self.parts = (self.core,)
        self._copy_choice = CopyChoice(context, device, mode.in_order, has_copy_engines)
        self._user_references = 1
        context.hold()

    def submit_work(
        self,
        work: Work,
        wait: Sequence[handles.Event],
        want_event: bool,
        blocking: bool = False,
        command: Command | None = None,
    ) -> Event | None:
        core, choice, backend = self.core, self._copy_choice, self.context.backend
        waits: list[Waited] = []
        event = None
        with self.lock:
            is_copy = type(command) in choice.candidates and choice.takes(command)
            backend.spend(backend.costs.v1_command_ns)
            try:
                if wait or core.last is not None:
                    waits = gather_dependencies(core, cast("Sequence[Waited]", wait), is_copy)
                command_list = core.lists.acquire(is_copy, work.batchable, waits)
                event = core.supply.create(
                    _LABELS.get(work.type, work.type),
                    command_list,
                    for_program=want_event,
                    discarded=not want_event,
                    multi_device=work.timestamp is not None,
                )
                record(event, waits, work.append, *work.operands)
                if work.timestamp is not None:
                    core.timestamps.attach(event, work.timestamp)
                event.keeps = work.keeps
                for kept in work.keeps:
                    kept.hold()
                if work.appended:
                    work.appended(event)
                core.lists.submit(command_list, blocking or work.reads_pattern, work.batchable)
            except ZeError:
                undo(core, waits, event if want_event else None)
                # Its first pieces may be on a list. It blocks anyway, so it can wait for them.
                if work.reads_pattern:
                    settle(core)
                raise
        return event if want_event else None

    def events_wait(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        if wait:
            return self.submit_work(barriers.wait_on_device(self.core.driver), wait, want_event)
        with self.lock:
            return self.core.steps[barriers.wait_on_host](self.core, want_event)

    def barrier(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        with self.lock:
            return barriers.barrier(self.core, cast("Sequence[Waited]", wait), want_event)

    def flush(self) -> None:
        with self.lock:
            self.core.lists.submit_batches()

    def drain(self) -> None:
        with self.lock:
            self.core.lists.drain()

    def finish(self) -> None:
        if self.core.leftovers is not None:
            with self.lock:
                settle(self.core)
        super().finish()

    def is_empty(self) -> bool:
        core = self.core
        with self.lock:
            core.steps[submit_before_poll](core)
            if core.mode.in_order and not (core.last and core.last.discarded):
                return core.last is None or core.last.ask_driver()
            return core.lists.engines_are_idle()

    def native(self) -> handles.NativeQueue:
        with self.lock:
            return self.core.lists.native()

    def retain(self) -> None:
        self._user_references += 1
        self.hold()

    def release(self) -> None:
        self._user_references -= 1
        try:
            if not self._user_references:
                self._close()
        finally:
            self.drop()

    def destroy(self) -> None:
        self.core.supply.close()
        self.core.lists.destroy()
        self.context.drop()

    def _close(self) -> None:
        try:
            with self.lock:
                self.core.steps[end_work](self.core)
        finally:
            self.ordered_memory.give_back(self.ordered_memory.mark())
            self.context.events.retire_queue(self)
