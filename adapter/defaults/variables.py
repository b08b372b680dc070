"""What a release does where no variable tells it otherwise. `adapter.intel.readings` reads them."""

from adapter.common.backend import relaxes_limits
from adapter.common.settings import Settings
from adapter.defaults import Default
from adapter.defects.defect import Span
from l0sim import MemoryType


def _not_on_the_host(adapter: str, memory_type: MemoryType, settings: Settings) -> bool:
    return memory_type is not MemoryType.HOST


DEFAULTS = (
    Default("v2", Span("2025.2.0", "2025.2.2"), relaxes_limits.replaced_by(_not_on_the_host)),
)
