"""Before 5db30f7fa, a release went on to clean up an event that it may just have deleted."""

from adapter.defects.defect import Defect, seen
from adapter.v1.event import Event, clean_up_wait, meet_deleted, release_finished_wait


def clean_up_regardless(event: Event) -> None:
    backend = event.context.backend
    # With caching on, upstream's object lies in the cache, where the cleanup does no harm.
    outlives_its_count = not backend.settings.no_event_cache
    clean_up = backend.steps[clean_up_wait]
    event.drop()
    if not event.destroyed:
        clean_up(event)
    elif not outlives_its_count:
        clean_up(event)
        backend.steps[meet_deleted](event)


DEFECT = Defect(
    "event-release-reads-deleted-event",
    ["v1"],
    [release_finished_wait.replaced_by(clean_up_regardless)],
    shipped=seen("2025.1.0", "2025.2.2"),
)
