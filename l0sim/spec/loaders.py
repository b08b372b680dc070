"""The loaders whose tables are not those of the API version that they ask for."""

from typing import NamedTuple

from l0sim.spec.interface import TABLES

Version = tuple[int, int, int]

_ANY_PATCH = 999
_LISTS, _KERNELS = "zeGetCommandListExpProcAddrTable", "zeGetKernelExpProcAddrTable"
_MANAGED_DEVICES = "zesGetDeviceProcAddrTable"


class OtherLayout(NamedTuple):
    first: Version
    last: Version
    functions: list[str]


def _up_to(minor: int, getter: str) -> list[str]:
    return [slot.function for slot in TABLES[getter] if slot.since_minor <= minor]


def _shuffled(getter: str, *places: int) -> list[str]:
    return [TABLES[getter][place].function for place in places]


def _other_layouts() -> dict[str, list[OtherLayout]]:
    # 1.16.0 has the tables of API 1.9 and asks for 1.8. A build of it may give any patch number.
    layouts = {
        getter: [OtherLayout((1, 16, 0), (1, 16, _ANY_PATCH), _up_to(9, getter))]
        for getter in TABLES
        if _up_to(9, getter) != _up_to(8, getter)
    }
    # 1.18 sorted one table anew, twice, and asks for API 1.11 before it has all of that.
    layouts[_LISTS] += [
        OtherLayout((1, 18, 0), (1, 18, 2), _shuffled(_LISTS, 6, 3, 4, 7, 0, 2, 5, 1)),
        OtherLayout((1, 18, 3), (1, 18, 3), _shuffled(_LISTS, 0, 2, 5, 1, 6, 3, 4, 7)),
    ]
    layouts[_KERNELS] = [OtherLayout((1, 18, 0), (1, 18, _ANY_PATCH), _up_to(10, _KERNELS))]
    # 1.6 put a function into the middle of this one.
    oldest = [name for name in _up_to(2, _MANAGED_DEVICES) if "CardPower" not in name]
    layouts[_MANAGED_DEVICES] = [OtherLayout((1, 0, 0), (1, 5, _ANY_PATCH), oldest)]
    return layouts


OTHER_LAYOUTS = _other_layouts()
"""By getter."""
