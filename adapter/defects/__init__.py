"""Upstream bugs that can be put back into the Python adapters. Each module has one `DEFECT`."""

import pkgutil
from functools import cache
from importlib import import_module

from adapter.defects.defect import Defect
from l0sim import InputError


@cache
def defect_names() -> list[str]:
    modules = (module.name for module in pkgutil.iter_modules(__path__))
    return [name.replace("_", "-") for name in modules if name != "defect"]


def find_defect(name: str) -> Defect:
    if name not in defect_names():
        raise InputError.unknown("defect", name, defect_names())
    defect: Defect = import_module(f"{__name__}.{name.replace('-', '_')}").DEFECT
    return defect
