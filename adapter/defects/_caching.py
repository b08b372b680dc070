"""v1's event cache, for the defects that put in what it would refuse."""

from adapter.pooling.keys import PooledEvent
from adapter.pooling.upstream import KeyedFifo


def keep(cache: KeyedFifo, pooled: PooledEvent) -> None:
    """Cache an event even if it profiles, as upstream does."""
    with cache._lock:
        cache._lists[pooled.key].append(pooled)
