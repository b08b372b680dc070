"""The named steps of v1 that a defect or a preset may replace, with the correct ones."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from attrs import field, frozen

from adapter.common import steps
from adapter.common.device import Device, Engine
from adapter.common.locks import AdapterLock
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import EventKey, PooledEvent, PoolStrategy
from adapter.pooling.upstream import KeyedFifo, NoCache
from adapter.v1 import barriers, batching, dependencies, discard, event, immediate, imported, lists
from adapter.v1.batched import engine_after_miss, identity_of, is_of_group
from adapter.v1.command_buffer import CommandBuffer, await_end
from adapter.v1.context import Context
from adapter.v1.event import Event, Waited
from adapter.v1.idleness import Idleness
from adapter.v1.immediate import ImmediateQueue
from adapter.v1.lists import CommandList, ListKind
from adapter.v1.queue import Queue
from adapter.v1.recovery import Attempt
from adapter.v1.slots import Slot, Slots, describe_pool
from l0sim import CommandQueueFlag, ZeCommandList, ZeDevice, ZeEvent, ZeEventPool

Version = tuple[int, ...]


@frozen(kw_only=True)
class Steps(steps.Steps):
    # Defaults, by the driver's version
    prefers_immediate_lists: Callable[[Device, Version], bool] = Device.prefers_immediate_lists
    prefers_in_order_lists: Callable[[Version], bool] = lambda version: False

    # Driver events and their pools
    event_cache: Callable[[EventSource], PoolStrategy] = KeyedFifo
    can_reuse: Callable[[Slots, EventKey], bool] = EventSource.can_reuse
    describe_pool: Callable[[EventKey], EventKey] = describe_pool
    return_slot: Callable[[Slots, EventKey, Slot], None] = Slots.return_slot
    retire_pool: Callable[[Slots, ZeEventPool], None] = Slots.retire_pool
    no_cache: Callable[[Slots], PoolStrategy] = NoCache
    release_recycled: Callable[[Queue, PooledEvent], None] = event.release_internal
    release_internal: Callable[[Queue, PooledEvent], None] = event.release_internal
    discard_cache_key: Callable[[Event], ZeDevice | None] = discard.discard_cache_key

    # Lists and batches
    in_order_flag: int = CommandQueueFlag.IN_ORDER
    is_regular: Callable[[ListKind], bool] = lists.is_regular
    is_of_group: Callable[[ListKind, int], bool] = is_of_group
    engine_after_miss: Callable[[Engine | None], Engine | None] = engine_after_miss
    imported_list_is_in_order: Callable[[ImmediateQueue, ZeCommandList], bool] = (
        imported.imported_list_is_in_order
    )
    batch_stays_open: Callable[[batching.Batch, int, bool], bool] = batching.batch_stays_open
    polls_discard_queues: bool = True
    command_buffer: type[CommandBuffer] = CommandBuffer
    await_end: Callable[[Context, ZeCommandList, ZeEvent, ZeEvent], None] = await_end

    # Barriers and waits
    idleness: Idleness = field(factory=Idleness)
    may_hand_out: Callable[[Event], bool] = barriers.may_hand_out
    note_unwanted_barrier: Callable[[Event], None] = barriers.note_unwanted_barrier
    may_share_event: Callable[[Queue], bool] = barriers.may_share_event
    barrier_must_wait: Callable[[CommandList, Sequence[Waited]], bool] = barriers.barrier_must_wait
    keep_barrier_event: Callable[[Event], AbstractContextManager[object]] = barriers.keep_event
    wait_on_host: Callable[[Queue, bool], Event | None] = barriers.wait_on_host
    submit_before_wait: Callable[[Queue], None] = barriers.submit_before_wait
    release_finished_wait: Callable[[Event], None] = event.release_finished_wait
    clean_up_wait: Callable[[Event], None] = event.clean_up_wait

    # Waits for another device
    cross_devices: Callable[[Queue, Event], Event | None] = dependencies.cross_devices
    list_for_proxy: Callable[[Event, Attempt], CommandList] = dependencies.list_for_proxy
    create_proxy: Callable[[Event, CommandList], Event] = dependencies.create_proxy
    signal_proxy: Callable[[ZeCommandList, Event, Sequence[ZeEvent]], None] = (
        dependencies.signal_proxy
    )
    hand_to_proxy: Callable[[Event, Event], None] = dependencies.hand_to_proxy
    proxy_may_batch: bool = False

    # Locks
    gather_across_queues: Callable[[Queue, Sequence[Waited], bool], list[Waited]] = (
        dependencies.gather_across_queues
    )
    wait_for_list: Callable[[ImmediateQueue, CommandList], int] = immediate.wait_for_list
    note_host_wait: Callable[[Event], None] = barriers.note_host_wait
    lock_producer: Callable[[Queue, Queue], AbstractContextManager[object]] = (
        dependencies.lock_producer
    )
    visit_event: Callable[[Queue, Event], AbstractContextManager[object]] = dependencies.visit_event
    identity_of: Callable[[Event | None], object] = identity_of
    lock_for_query: Callable[[AdapterLock], bool] = event.lock_for_query
    wait_for_last: Callable[[ImmediateQueue, ZeEvent], None] = immediate.wait_for_last
