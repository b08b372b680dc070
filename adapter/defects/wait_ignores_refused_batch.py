"""An event drops the result of the call that submits its batch."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.batched import Batched, submit_awaited
from l0sim import ZeError


def drop_the_result(dispatch: Batched) -> None:
    batch = dispatch.batch
    try:
        dispatch.submit()
    except ZeError:
        # A failure to get the next list is an exception upstream, which does reach the program.
        if not batch.is_open:
            raise


DEFECT = Defect(
    "wait-ignores-refused-batch",
    ["v2"],
    [submit_awaited.replaced_by(drop_the_result)],
    shipped=seen("2026.0.0", LATEST),
)
