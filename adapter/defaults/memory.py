"""The defaults of buffers and USM."""

from adapter.api.commands import FillRows
from adapter.api.handles import unsupported
from adapter.common.context import Context, release_context
from adapter.common.planning import fill_rows, prefetches
from adapter.common.work import Work
from adapter.defaults import Default
from adapter.defects._listless import release_regardless
from adapter.defects.defect import FIRST, LATEST, Span
from adapter.v2.buffer import OnDevice, new_storage


def _refuse(fill: FillRows, context: Context) -> Work:
    unsupported("2D fill")


DEFAULTS = (
    Default("v1", Span(FIRST, LATEST), release_context.replaced_by(release_regardless)),
    Default("v1", Span(FIRST, LATEST), fill_rows.replaced_by(_refuse)),
    Default("v2", Span("2025.2.0", LATEST), fill_rows.replaced_by(_refuse)),
    Default("v1", Span(FIRST, "2025.3.3"), prefetches.replaced_by(lambda hint: True)),
    Default("v2", Span("2025.2.0", "2025.3.3"), prefetches.replaced_by(lambda hint: True)),
    Default("v2", Span("2025.3.0", "2025.3.3"), new_storage.replaced_by(OnDevice)),
)
