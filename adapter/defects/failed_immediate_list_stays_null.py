"""The result of creating an immediate list is ignored, so a queue can keep a null one."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.immediate import new_list
from l0sim import ZeCommandList, ZeError


def unchecked(create: Callable[[], ZeCommandList]) -> ZeCommandList:
    with suppress(ZeError):
        return create()
    return cast(ZeCommandList, None)


DEFECT = Defect(
    "failed-immediate-list-stays-null",
    ["v1"],
    [new_list.replaced_by(unchecked)],
    shipped=seen(FIRST, LATEST),
)
