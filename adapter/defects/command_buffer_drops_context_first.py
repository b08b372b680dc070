"""A command buffer gives back its context before the lists and events that it has in it."""

from adapter.common.command_buffer import CommandBuffer, dismantle
from adapter.defects.defect import FIRST, LATEST, Defect, seen


def context_first(commands: CommandBuffer) -> None:
    commands.context.drop()
    commands.free_parts()


DEFECT = Defect(
    "command-buffer-drops-context-first",
    ["v1"],
    [dismantle.replaced_by(context_first)],
    shipped=seen(FIRST, LATEST),
)
