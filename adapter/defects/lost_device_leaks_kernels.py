"""Only a finish that succeeds gives back the kernels that a queue has launched."""

from adapter.defects._leaks import leak_kernels
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.appender import Appender
from adapter.v2.queue import drop_unfinished


def keep_the_kernels(appender: Appender) -> None:
    leak_kernels(appender.kept)
    appender.drop_kept()


DEFECT = Defect(
    "lost-device-leaks-kernels",
    ["v2"],
    [drop_unfinished.replaced_by(keep_the_kernels)],
    shipped=seen("2025.2.0", LATEST),
)
