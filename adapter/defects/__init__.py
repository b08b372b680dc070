"""Upstream bugs that can be put back into the Python adapters, one module each."""

from adapter.defects import blocking_copy_left_in_batch, event_cache_mixed_kinds
from adapter.defects.defect import Defect

DEFECTS: dict[str, Defect] = {
    module.DEFECT.name: module.DEFECT
    for module in (event_cache_mixed_kinds, blocking_copy_left_in_batch)
}
