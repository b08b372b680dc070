"""The queue resets the event that starts an execution before it waits for that execution's end."""

from adapter.defects.defect import Defect
from adapter.v1.context import Context
from l0sim import ZeCommandList, ZeEvent


def reset_first(context: Context, target: ZeCommandList, start: ZeEvent, end: ZeEvent) -> None:
    context.driver.command_list_append_event_reset(target, start)
    context.driver.command_list_append_barrier(target, None, [end])


DEFECT = Defect("command-buffer-start-reset-early", {"v1": {"await_end": reset_first}})
