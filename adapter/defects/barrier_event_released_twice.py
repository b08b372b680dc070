"""From ffcc438a4 to 3988eed08, releasing a cleaned-up barrier or wait dropped two references."""

from adapter.defects.defect import Defect, seen
from adapter.v1.event import Event, clean_up_wait


def drop_again_if_cleaned(event: Event) -> None:
    if event.cleaned:
        event.drop()
    else:
        clean_up_wait.correct(event)


DEFECT = Defect(
    "barrier-event-released-twice",
    ["v1"],
    [clean_up_wait.replaced_by(drop_again_if_cleaned)],
    shipped=seen("2025.2.0", "2026.1.2"),
)
