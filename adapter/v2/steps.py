"""The named steps of v2 that a defect or a preset may replace, with the correct ones."""

from collections.abc import Callable, Sequence

from attrs import frozen

from adapter.api.types import QueueFlag
from adapter.common import steps
from adapter.common.device import Device
from adapter.common.imported import ImportedEvent
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.upstream import QueuePools
from adapter.v2 import out_of_order
from adapter.v2.batched import Batch
from adapter.v2.capture import Capture
from adapter.v2.event import Event, device_of, submit_batch
from adapter.v2.out_of_order import OutOfOrderQueue
from adapter.v2.queue import Queue, Waited, submit_producer, waits_for_complete
from l0sim import ZeCommandList

Lists = Sequence[ZeCommandList]


@frozen(kw_only=True)
class Steps(steps.Steps):
    # What the adapter has
    queue_kinds: QueueFlag = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE | QueueFlag.SUBMISSION_BATCHED
    has_graphs: bool = True
    hints_at_offload: Callable[[Sequence[str], tuple[int, ...]], bool] = lambda *driver: True
    """By the driver's extensions and version, whether lists get the flag for copy offload."""

    # Events
    event_cache: Callable[[EventSource], PoolStrategy] = QueuePools
    device_of: Callable[[Event], Device] = device_of
    submit_batch: Callable[[Event, Batch], None] = submit_batch
    prepare_export: Callable[[Event], None] = Event.ensure_submitted

    # Graph capture
    capture: Callable[[Queue], Capture] = Capture
    capture_list: Callable[[OutOfOrderQueue], ZeCommandList] = out_of_order.capture_list

    # Barriers and waits
    submit_producer: Callable[[Queue, Event], None] = submit_producer
    waits_for_complete: Callable[[ImportedEvent], Sequence[Waited]] = waits_for_complete
    lists_behind_barrier: Callable[[Lists], Lists] = out_of_order.lists_behind_barrier
    wait_for_earlier_commands: Callable[[OutOfOrderQueue], Event | None] = (
        out_of_order.wait_for_earlier_commands
    )
