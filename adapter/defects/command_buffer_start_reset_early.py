"""The queue resets the event that starts an execution before it waits for that execution's end."""

from adapter.common.context import Context
from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.command_buffer import await_end
from l0sim import ZeCommandList, ZeEvent


def reset_first(context: Context, target: ZeCommandList, start: ZeEvent, end: ZeEvent) -> None:
    context.driver.command_list_append_event_reset(target, start)
    context.driver.command_list_append_barrier(target, None, [end])


DEFECT = Defect(
    "command-buffer-start-reset-early",
    ["v1"],
    [await_end.replaced_by(reset_first)],
    shipped=seen(FIRST, "2025.0.5"),
)
