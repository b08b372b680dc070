"""An appended command buffer's event is signalled before its reset list has run."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v1.run_appended import place_signal
from l0sim import ZeEvent


def before_the_resets(signal: ZeEvent) -> tuple[ZeEvent | None, ZeEvent | None]:
    return signal, None


DEFECT = Defect(
    "command-buffer-ends-before-its-resets",
    ["v1"],
    [place_signal.replaced_by(before_the_resets)],
    shipped=seen("2025.1.0", LATEST),
)
