"""v1's command buffer: its recorded lists, and one of two ways for a queue to run them."""

from collections.abc import Iterator, Sequence
from typing import cast

from adapter.api import handles
from adapter.api.commands import Command
from adapter.api.types import UrError, UrResult
from adapter.common import command_buffer
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.failures import on_failure
from adapter.common.work import Submit, Work
from adapter.pooling.keys import PooledEvent
from adapter.steps import step
from adapter.v1.event import Waited
from adapter.v1.queue import Queue
from adapter.v1.recorded_lists import RecordedLists
from adapter.v1.run_appended import new_appended_runner
from adapter.v1.run_by_events import RunnerByEvents
from adapter.v1.runner import Runner


@step
def appends_lists(wanted: bool | None, lists: RecordedLists) -> bool:
    """Whether queues append it to an immediate list. Not every queue has one, so only if wanted."""
    return bool(wanted)


@step
def abandon_creation(lists: RecordedLists) -> None:
    """Give back what a command buffer had made when the driver refused the rest."""
    lists.close()


class CommandBuffer(command_buffer.CommandBuffer):
    def __init__(
        self, context: Context, device: Device, traits: handles.CommandBufferTraits
    ) -> None:
        super().__init__(context, device, traits)
        self._lists = lists = RecordedLists(self, context, device, traits)
        wanted = context.backend.settings.append_command_buffers
        is_appended = self._steps[appends_lists](wanted, lists)
        self._needs_immediate_queue = is_appended and wanted
        if is_appended:
            context.backend.require_appended_lists()
        with on_failure(self._steps[abandon_creation], lists):
            self.runner: Runner = (
                self._steps[new_appended_runner](lists) if is_appended else RunnerByEvents(lists)
            )
        self.ze = lists.compute
        context.hold()

    def record(
        self, command: Command, work: Work, after: Sequence[PooledEvent | None], want_point: bool
    ) -> PooledEvent | None:
        return self._lists.record(command, work, after)

    def closing_calls(self) -> Iterator[command_buffer.DriverCall]:
        yield from self.runner.closing_calls()
        yield from self._lists.closing_calls(self.runner.resets)

    def enqueue_on(
        self, queue: handles.Queue, submit: Submit, wait: Sequence[handles.Event], want_event: bool
    ) -> handles.Event | None:
        core, backend = cast(Queue, queue).core, self.context.backend
        if self._needs_immediate_queue and not core.mode.immediate:
            reason = f"UR_L0_CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH is set, and {queue} is batched"
            raise UrError(UrResult.UNSUPPORTED_FEATURE, reason)
        self._steps[command_buffer.before_rerun](self)
        self.forget_execution()
        with core.lock:
            backend.spend(backend.costs.v1_command_ns)
            event = self.runner.enqueue(core, cast("Sequence[Waited]", wait), want_event)
        return event if want_event else None

    def give_up_lists(self) -> None:
        self.runner.close()
