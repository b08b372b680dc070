"""Each execution's dependencies are added to those of the event that starts them all."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.run_by_events import RunnerByEvents, hand_on_awaited
from adapter.v1.runner import Execution


def keep(runner: RunnerByEvents, execution: Execution) -> None:
    pass


DEFECT = Defect(
    "command-buffer-keeps-every-wait",
    ["v1"],
    [hand_on_awaited.replaced_by(keep)],
    shipped=seen(FIRST, LATEST),
)
