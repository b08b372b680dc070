"""Before cb0de6503, a flush ran its batch before it looked at the limit, where a finish follows."""

from adapter.defects.defect import Defect, seen
from adapter.v2.batched import Batched, submit_at_limit


def execute_then_finish(dispatch: Batched) -> None:
    dispatch.execute()
    dispatch.synchronize()


DEFECT = Defect(
    "eleventh-batch-runs-twice",
    ["v2"],
    [submit_at_limit.replaced_by(execute_then_finish)],
    shipped=seen("2026.0.0", "2026.0.0"),
)
