"""What older loaders make of an exception that leaves v1, as seen on Intel's binaries.

Only a defect throws one. From 2026.2 the program gets UR_RESULT_ERROR_UNKNOWN.
"""

from collections.abc import Sequence

from adapter.api.types import NullDereference
from adapter.defaults import Default
from adapter.defects.defect import FIRST, Span
from adapter.defects.host_proxy_locks_event_twice import Thrown
from adapter.v1.backend import make_all_visible
from adapter.v1.event import Waited


class _Unwinding(NullDereference):
    def __str__(self) -> str:
        return "an exception left the adapter, and the loader did not survive it"


def _as_a_success(events: Sequence[Waited]) -> bool:
    try:
        return make_all_visible.correct(events)
    except Thrown:
        return False


def _as_a_crash(events: Sequence[Waited]) -> bool:
    if not _as_a_success(events):
        raise _Unwinding("exception")
    return True


DEFAULTS = (
    Default("v1", Span(FIRST, "2025.0.5"), make_all_visible.replaced_by(_as_a_crash)),
    Default("v1", Span("2025.1.0", "2026.1.2"), make_all_visible.replaced_by(_as_a_success)),
)
