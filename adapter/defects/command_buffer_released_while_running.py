"""Before ca989aae8, the release of a command buffer did not wait for its execution."""

from adapter.common.command_buffer import before_release
from adapter.defects.defect import FIRST, Defect, seen

DEFECT = Defect(
    "command-buffer-released-while-running",
    ["v1", "v2"],
    [before_release.replaced_by(lambda commands: None)],
    shipped=seen(FIRST, "2025.2.2"),
)
