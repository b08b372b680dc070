"""Only a finish that succeeds gives back the kernels that a queue has launched."""

from adapter.common.program import Kernel
from adapter.defects._leaks import outlive_context
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.appender import Appender
from adapter.v2.queue import drop_unfinished


def keep_the_kernels(appender: Appender) -> None:
    for kept in appender.kept:
        if isinstance(kept, Kernel):
            kept.hold()
            outlive_context(kept.program)
    appender.drop_kept()


DEFECT = Defect(
    "lost-device-leaks-kernels",
    ["v2"],
    [drop_unfinished.replaced_by(keep_the_kernels)],
    shipped=seen("2025.2.0", LATEST),
)
