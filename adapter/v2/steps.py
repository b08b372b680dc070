"""The named steps of v2 that a defect may replace."""

from collections.abc import Callable, Sequence

from attrs import frozen

from adapter.common import steps
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.upstream import QueuePools
from adapter.v2 import out_of_order
from adapter.v2.event import Event
from adapter.v2.out_of_order import OutOfOrderQueue
from adapter.v2.queue import Queue, submit_producer
from l0sim import ZeCommandList

Lists = Sequence[ZeCommandList]


@frozen(kw_only=True)
class Steps(steps.Steps):
    event_cache: Callable[[EventSource], PoolStrategy] = QueuePools
    submit_producer: Callable[[Queue, Event], None] = submit_producer
    capture_list: Callable[[OutOfOrderQueue], ZeCommandList] = out_of_order.capture_list
    lists_behind_barrier: Callable[[Lists], Lists] = out_of_order.lists_behind_barrier
    wait_for_earlier_commands: Callable[[OutOfOrderQueue], Event | None] = (
        out_of_order.wait_for_earlier_commands
    )
