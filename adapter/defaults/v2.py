"""The defaults of v2's queues and events."""

from collections.abc import Sequence

from adapter.api.types import QueueFlag
from adapter.defaults import Default
from adapter.defects.defect import LATEST, Span
from adapter.v2.context import has_graphs, hints_at_offload, queue_kinds

_OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
_OFFLOAD_FLAG_DRIVER = (1, 14, 0)
_OFFLOAD_EXTENSION = "ZEX_intel_experimental_queue_copy_operations_offload_hint"


def _if_the_driver_offloads(extensions: Sequence[str], driver: tuple[int, ...]) -> bool:
    return _OFFLOAD_EXTENSION in extensions and driver >= _OFFLOAD_FLAG_DRIVER


DEFAULTS = (
    Default("v2", Span("2025.2.0", "2025.2.2"), queue_kinds.replaced_by(lambda: QueueFlag(0))),
    Default("v2", Span("2025.3.0", "2025.3.3"), queue_kinds.replaced_by(lambda: _OUT_OF_ORDER)),
    Default("v2", Span("2025.2.0", "2025.3.3"), has_graphs.replaced_by(lambda extensions: False)),
    Default("v2", Span("2025.2.0", LATEST), hints_at_offload.replaced_by(_if_the_driver_offloads)),
)
