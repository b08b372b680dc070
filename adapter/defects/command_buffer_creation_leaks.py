"""The creation of a command buffer returns at its first error, and forgets what it had made."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.command_buffer import abandon_creation

DEFECT = Defect(
    "command-buffer-creation-leaks",
    ["v1"],
    [abandon_creation.replaced_by(lambda lists: None)],
    shipped=seen(FIRST, LATEST),
)
