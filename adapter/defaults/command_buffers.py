"""How the command buffers of a release differ from the plain ones without being wrong."""

from typing import cast

from adapter.common.command_buffer import (
    CommandBuffer,
    before_release,
    before_rerun,
    before_update,
    buffers_to_keep,
)
from adapter.defaults import Default
from adapter.defects.command_buffer_waits_for_recycled_event import like_any_commands
from adapter.defects.defect import FIRST, LATEST, Span
from adapter.v1 import command_buffer
from adapter.v1.command_buffer import appends_lists
from adapter.v1.core import QueueCore
from adapter.v1.event import Event
from adapter.v1.lists import CommandList
from adapter.v1.recorded_lists import has_copy_list, has_in_order_lists, uses_copy_list
from adapter.v1.run_by_events import RunnerByEvents
from adapter.v1.runner import new_execution_event
from adapter.v2.command_buffer import ends_with_barrier, has_sync_points


def _discarded_unless_awaited(queue: QueueCore, home: CommandList, want_event: bool) -> Event:
    """These releases wait for no execution's event, so they can discard an unwanted one."""
    is_awaited = any(queue.steps[each] is each.correct for each in (before_rerun, before_release))
    return (new_execution_event.correct if is_awaited else like_any_commands)(
        queue, home, want_event
    )


def _by_its_fence(commands: CommandBuffer) -> None:
    """Before e2fb5d53e, an update waited for the compute list alone."""
    runner = cast(command_buffer.CommandBuffer, commands).runner
    if isinstance(runner, RunnerByEvents) and (fence := runner.fences.latest()):
        commands.context.driver.fence_host_synchronize(fence)
    else:
        before_update.correct(commands)


DEFAULTS = (
    Default("v1", Span(FIRST, LATEST), buffers_to_keep.replaced_by(lambda used: ())),
    Default("v2", Span("2025.2.0", LATEST), buffers_to_keep.replaced_by(lambda used: ())),
    Default("v1", Span(FIRST, "2025.0.5"), appends_lists.replaced_by(lambda wanted, lists: False)),
    Default("v1", Span(FIRST, "2025.0.3"), has_in_order_lists.replaced_by(lambda modes: True)),
    Default("v1", Span(FIRST, "2025.1.1"), has_copy_list.replaced_by(lambda lists: True)),
    Default("v1", Span(FIRST, "2025.1.1"), uses_copy_list.replaced_by(lambda it: not it.in_order)),
    Default("v1", Span(FIRST, "2025.2.2"), before_update.replaced_by(_by_its_fence)),
    Default(
        "v1",
        Span("2025.1.0", "2025.2.2"),
        new_execution_event.replaced_by(_discarded_unless_awaited),
    ),
    Default("v2", Span("2025.2.0", "2025.2.2"), has_sync_points.replaced_by(lambda: False)),
    Default("v2", Span("2025.3.0", "2025.3.3"), ends_with_barrier.replaced_by(lambda resets: True)),
)
