"""The named steps of v1 that a defect may replace."""

from collections.abc import Callable

from attrs import frozen

from adapter.common import steps
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.upstream import KeyedFifo
from adapter.v1.batching import Batch, batch_stays_open


@frozen(kw_only=True)
class Steps(steps.Steps):
    event_cache: Callable[[EventSource], PoolStrategy] = KeyedFifo
    batch_stays_open: Callable[[Batch, int, bool], bool] = batch_stays_open
