"""Before e2fb5d53e (v1) and 4ef19e815 (v2), an execution did not wait for the one before."""

from adapter.common.command_buffer import before_rerun
from adapter.defects.defect import FIRST, Defect, seen

DEFECT = Defect(
    "command-buffer-runs-over-itself",
    ["v1", "v2"],
    [before_rerun.replaced_by(lambda commands: None)],
    shipped=seen(FIRST, "2025.2.2"),
)
