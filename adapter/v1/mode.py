"""What the flags, the variables and the driver decide about a queue, once and for its life."""

from collections.abc import Sequence

from attrs import frozen

from adapter.api.types import QueueFlag
from adapter.common.device import Device
from adapter.common.queue import priority_of
from adapter.common.settings import ScopeMode, Settings
from adapter.pooling.keys import EventKind
from adapter.steps import Steps, step
from l0sim import CommandQueuePriority

Version = tuple[int, ...]


@step
def prefers_immediate_lists(device: Device, driver: Version) -> bool:
    """Whether a queue is immediate if neither its flags nor a variable say."""
    return device.prefers_immediate_lists(driver)


@step
def prefers_in_order_lists(driver: Version) -> bool:
    """Whether an in-order queue leaves its order to the driver, if no variable says."""
    return False


@step
def wants_low_power(flags: QueueFlag) -> bool:
    """Whether the host is to sleep until an event's interrupt."""
    return QueueFlag.LOW_POWER_EVENTS_SUPPORT_EXP in flags


@frozen(kw_only=True)
class QueueMode:
    immediate: bool
    in_order: bool
    profiling: bool
    discards: bool
    priority: CommandQueuePriority
    in_order_lists: bool
    """Whether the driver keeps the order within each list."""
    reuses_discarded: bool
    interrupts: bool
    event_kind: EventKind
    scope: ScopeMode


class Modes:
    """Chooses the mode of each queue of one adapter."""

    def __init__(
        self, settings: Settings, steps: Steps, driver: Version, extensions: Sequence[str]
    ) -> None:
        self._settings = settings
        self._steps = steps
        self._driver = driver
        wanted = settings.in_order_lists
        self.in_order_lists = steps[prefers_in_order_lists](driver) if wanted is None else wanted
        extension = "ZE_experimental_event_pool_counter_based"
        self.has_counter_events = settings.counter_events and extension in extensions

    def immediate_by_default(self, device: Device) -> bool:
        if self._settings.immediate_mode < 0:
            return self._steps[prefers_immediate_lists](device, self._driver)
        return self._settings.immediate_mode > 0

    def is_immediate(self, flags: QueueFlag, device: Device) -> bool:
        if QueueFlag.SUBMISSION_IMMEDIATE in flags:
            return True
        return QueueFlag.SUBMISSION_BATCHED not in flags and self.immediate_by_default(device)

    def choose(
        self,
        flags: QueueFlag,
        immediate: bool,
        lists_can_order: bool = True,
        may_count: bool = True,
    ) -> QueueMode:
        settings = self._settings
        in_order = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE not in flags
        discards = QueueFlag.DISCARD_EVENTS in flags
        in_order_lists = in_order and self.in_order_lists and lists_can_order
        counts = may_count and immediate and in_order_lists and self.has_counter_events
        return QueueMode(
            immediate=immediate,
            in_order=in_order,
            profiling=QueueFlag.PROFILING_ENABLE in flags,
            discards=discards,
            priority=priority_of(flags),
            in_order_lists=in_order_lists,
            reuses_discarded=in_order and discards and settings.reuse_discarded,
            interrupts=in_order_lists and self._steps[wants_low_power](flags),
            event_kind=EventKind.COUNTER if counts else EventKind.REGULAR,
            scope=ScopeMode.ALL_HOST_VISIBLE if immediate else ScopeMode(settings.scope_mode),
        )
