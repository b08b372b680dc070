"""Upstream bugs to put back into the Python adapters. Each public module has one `DEFECT`."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType

from adapter.defects.defect import Defect
from adapter.steps import declared_in
from l0sim import InputError, load_named


@cache
def defect_names() -> list[str]:
    modules = (module.name for module in pkgutil.iter_modules(__path__))
    return [name.replace("_", "-") for name in modules if name != "defect" and name[0] != "_"]


def find_defect(name: str | Defect) -> Defect:
    """Return the built-in defect called `name`, or the one that `module:OBJECT` names."""
    if isinstance(name, Defect):
        return name
    if not isinstance(name, str):
        raise InputError(f"a defect is a name, module:OBJECT or an adapter.Defect, not {name!r}")
    if ":" in name:
        if not isinstance(own := load_named(name, "defect", "module:OBJECT"), Defect):
            raise InputError(f"the defect {name!r} must be an adapter.Defect")
        return own
    if name not in defect_names():
        raise InputError.unknown("defect", name, [*defect_names(), "module:OBJECT"])
    module = _load(f"{__name__}.{name.replace('-', '_')}")
    defect = getattr(module, "DEFECT", None)
    if not isinstance(defect, Defect) or defect.name != name:
        raise InputError(f"{module.__name__} must define DEFECT = Defect({name!r}, ...)")
    return defect


def _load(module: str) -> ModuleType:
    try:
        return import_module(module)
    except AttributeError as error:
        if isinstance(error.obj, ModuleType) and (steps := declared_in(error.obj)):
            names = (step.name for step in steps)
            raise InputError.unknown("step", str(error.name), names) from None
        raise
