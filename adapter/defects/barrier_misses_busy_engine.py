"""Only the lookup in the list cache heeds the engine that a barrier asks for."""

from adapter.common.device import Engine
from adapter.defects.defect import Defect


def any_engine(engine: Engine | None) -> None:
    return None


DEFECT = Defect("barrier-misses-busy-engine", {"v1": {"engine_after_miss": any_engine}})
