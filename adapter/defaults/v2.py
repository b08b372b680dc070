"""The defaults of v2's queues and events."""

from collections.abc import Sequence

from adapter.api.handles import unsupported
from adapter.api.types import CommandType, QueueFlag
from adapter.common.imported import KEY_WITH_TIMESTAMPS, signalled_key
from adapter.defaults import Default
from adapter.defects.defect import LATEST, Span
from adapter.defects.empty_native_event_reset_in_use import only_the_handle
from adapter.v2.appender import type_of_plain_barrier
from adapter.v2.batched import batched_capture_list
from adapter.v2.context import has_graphs, hints_at_offload, queue_kinds
from adapter.v2.event import has_reusable_events
from adapter.v2.providers import CounterEvents, counter_events
from adapter.v2.queue import is_recording, prepare_list_export, waits_for_complete

_OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
_ALL = Span("2025.2.0", LATEST)
_OFFLOAD_FLAG_DRIVER = (1, 14, 0)
_OFFLOAD_EXTENSION = "ZEX_intel_experimental_queue_copy_operations_offload_hint"


def _if_the_driver_offloads(extensions: Sequence[str], driver: tuple[int, ...]) -> bool:
    return _OFFLOAD_EXTENSION in extensions and driver >= _OFFLOAD_FLAG_DRIVER


DEFAULTS = (
    Default("v2", Span("2025.2.0", "2025.2.2"), queue_kinds.replaced_by(lambda: QueueFlag(0))),
    Default("v2", Span("2025.3.0", "2025.3.3"), queue_kinds.replaced_by(lambda: _OUT_OF_ORDER)),
    # 2026.0.0 and 2026.1.0 capture only through older driver functions, which are not modelled.
    Default("v2", Span("2025.2.0", "2026.1.0"), has_graphs.replaced_by(lambda extensions: False)),
    Default(
        "v2",
        Span("2026.0.0", "2026.1.2"),
        batched_capture_list.replaced_by(
            lambda dispatch: unsupported("capture on a batched queue")
        ),
    ),
    Default(
        "v2",
        Span("2025.2.0", "2025.2.2"),
        counter_events.replaced_by(lambda singly: CounterEvents(False, False)),
    ),
    Default(
        "v2",
        Span("2025.3.0", "2026.1.0"),
        counter_events.replaced_by(lambda singly: CounterEvents(singly, False)),
    ),
    # An immediate list omits a wait that is over, so this does harm only once there are batches.
    Default("v2", Span("2025.2.0", "2025.3.3"), waits_for_complete.replaced_by(only_the_handle)),
    Default("v2", Span("2025.2.0", "2026.1.2"), has_reusable_events.replaced_by(lambda: False)),
    # Upstream makes no driver call to learn this.
    Default("v2", _ALL, is_recording.replaced_by(lambda queue: queue.capture.began)),
    Default("v2", _ALL, hints_at_offload.replaced_by(_if_the_driver_offloads)),
    Default("v2", _ALL, signalled_key.replaced_by(lambda: KEY_WITH_TIMESTAMPS)),
    Default("v2", _ALL, type_of_plain_barrier.replaced_by(lambda: CommandType.EVENTS_WAIT)),
    Default("v2", _ALL, prepare_list_export.replaced_by(lambda queue: None)),
)
