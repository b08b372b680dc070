"""Only the lookup in the list cache heeds the engine that a barrier asks for."""

from adapter.common.device import Engine
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.list_stock import engine_after_miss


def any_engine(engine: Engine | None) -> None:
    return None


DEFECT = Defect(
    "barrier-misses-busy-engine",
    ["v1"],
    [engine_after_miss.replaced_by(any_engine)],
    shipped=seen(FIRST, LATEST),
)
