"""Finding a strategy by the name that a user gave."""

import inspect
from typing import Any

from attrs import frozen

from adapter.pooling.adaptive import Adaptive
from adapter.pooling.arguments import Arguments, check_arguments, parameters_of, split_arguments
from adapter.pooling.caches import Bounded, KeyedLifo, ThreadShards
from adapter.pooling.driver_pools import Doubling, FreedPools
from adapter.pooling.lock_free import LockFree
from adapter.pooling.source import EventSource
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
    "lock-free": LockFree,
    "freed-pools": FreedPools,
    "doubling": Doubling,
}


@frozen
class Strategy:
    """A strategy's class, and what it is made with beside its source."""

    kind: Any
    arguments: Arguments

    def __call__(self, source: EventSource) -> PoolStrategy:
        made: PoolStrategy = self.kind(source, **self.arguments)
        return made


def is_built_in(text: str) -> bool:
    return split_arguments(text)[0] in STRATEGIES


def load_strategy(text: str) -> Strategy:
    """Return what a built-in name or `module:Class` stands for, with any arguments after it."""
    name, arguments = split_arguments(text)
    check_arguments(name, strategy_parameters(name), arguments)
    return Strategy(_load_class(name), arguments)


def strategy_parameters(name: str) -> dict[str, object]:
    return parameters_of(_load_class(name), skipped=1)


def _load_class(name: str) -> type[PoolStrategy]:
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
    return found
