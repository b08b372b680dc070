"""Finding a strategy by the name that a user gave."""

import inspect
from functools import cache
from typing import Any

from adapter.pooling.adaptive import Adaptive
from adapter.pooling.caches import Bounded, KeyedLifo, ThreadShards
from adapter.pooling.keys import EventKey, PooledEvent
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.upstream import KeyedFifo, NoCache, QueuePools, SingleList
from l0sim import InputError, load_named

STRATEGIES: dict[str, type[PoolStrategy]] = {
    "no-cache": NoCache,
    "single-list": SingleList,
    "keyed-fifo": KeyedFifo,
    "keyed-lifo": KeyedLifo,
    "queue-pools": QueuePools,
    "bounded": Bounded,
    "thread-shards": ThreadShards,
    "adaptive": Adaptive,
}


def load_strategy(name: str) -> type[PoolStrategy]:
    """Return the built-in strategy called `name`, or the class that `module:Class` names."""
    if name in STRATEGIES:
        return STRATEGIES[name]
    if ":" not in name:
        raise InputError.unknown("pool", name, [*STRATEGIES, "module:Class"])
    found = load_named(name, "pool", "module:Class")
    if not (isinstance(found, type) and issubclass(found, PoolStrategy)):
        raise InputError(f"the pool {name!r} must be a subclass of adapter.PoolStrategy")
    if inspect.isabstract(found):
        missing = ", ".join(sorted(found.__abstractmethods__))
        raise InputError(f"the pool {name!r} must define {missing}")
    return _checked(found)


@cache
def _checked(strategy: Any) -> type[PoolStrategy]:
    """A forgotten `return` would otherwise look like a crash of the adapter."""

    class Checked(strategy):  # type: ignore[misc]
        def acquire(self, key: EventKey, queue: object) -> PooledEvent:
            event = super().acquire(key, queue)
            if not isinstance(event, PooledEvent):
                raise InputError(f"{strategy.__name__}.acquire returned {event!r}, not an event")
            return event

    return Checked
