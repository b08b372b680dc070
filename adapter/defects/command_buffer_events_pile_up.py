"""An event with no queue is cached as a profiling one, whatever it was made as."""

from attrs import evolve

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.defects.profiling_events_never_reused import InsertsButNeverFinds
from adapter.pooling.keys import PooledEvent
from adapter.pooling.upstream import NoCache
from adapter.v1.recorded_lists import RecordedLists, release_own_event


def file_as_profiling(lists: RecordedLists, event: PooledEvent) -> None:
    cache, key = lists.context.events, event.key._replace(profiling=True)
    if not (
        lists.context.source.can_reuse(key) or isinstance(cache, InsertsButNeverFinds | NoCache)
    ):
        # Unlike upstream's, the correct cache destroys those. So it gets another wrong key.
        key = event.key._replace(interrupt=True)
    cache.release(evolve(event, key=key), lists.owner, False)


DEFECT = Defect(
    "command-buffer-events-pile-up",
    ["v1"],
    [release_own_event.replaced_by(file_as_profiling)],
    shipped=seen(FIRST, LATEST),
)
