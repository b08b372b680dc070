"""Each copy of a fill's pattern signals the fill's event."""

from collections.abc import Sequence

from adapter.common.planning import repeat_pattern
from adapter.common.work import Append
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from l0sim import Driver, Pointer, ZeCommandList, ZeEvent


def signal_each(ze: Driver, start: Pointer, source: Pointer, size: int, count: int) -> Append:
    def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
        for n in range(count):
            ze.command_list_append_memory_copy(target, start + n * size, source, size, signal, wait)

    return append


DEFECT = Defect(
    "odd-fill-signals-early",
    ["v1"],
    [repeat_pattern.replaced_by(signal_each)],
    shipped=seen(FIRST, LATEST),
)
