"""Before 21bf4befe, only a list cleaned events up, and an empty events-wait is on none."""

from adapter.defects._leaks import let_go_of_context
from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.event import Event, clean_up_wait


def leave_to_its_list(event: Event) -> None:
    if event.home is None and not event.cleaned:
        let_go_of_context(event.queue.handle)


DEFECT = Defect(
    "events-wait-out-event-leak",
    ["v1"],
    [clean_up_wait.replaced_by(leave_to_its_list)],
    shipped=seen(FIRST, "2025.0.5"),
)
