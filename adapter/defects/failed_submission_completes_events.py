"""A list that the driver refuses is emptied as if it had run, and its queue stops waiting."""

from collections.abc import Callable

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.health import Health, health


class GivesUp(Health):
    def __init__(self) -> None:
        self._refused = False

    def note_failed_close(self, forget_list: Callable[[], None]) -> None:
        forget_list()

    def note_refusal(self, abandon_list: Callable[[], None]) -> None:
        self._refused = True
        abandon_list()

    def is_sound(self) -> bool:
        return not self._refused


DEFECT = Defect(
    "failed-submission-completes-events",
    ["v1"],
    [health.replaced_by(GivesUp)],
    shipped=seen(FIRST, LATEST),
)
