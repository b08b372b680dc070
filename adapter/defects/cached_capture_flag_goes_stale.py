"""The draft intel/llvm #21927 answers "is this queue recording?" from a flag in the SYCL queue."""

from adapter.defects.defect import Defect
from adapter.sycl.capture import CachedFlag, default_capture_state

DEFECT = Defect(
    "cached-capture-flag-goes-stale", ["v2"], [default_capture_state.replaced_by(CachedFlag)]
)
