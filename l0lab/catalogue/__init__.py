"""The catalogue of upstream bugs. Each module of `bugs` has one `ENTRY`."""

import os
import pkgutil
import re
from functools import cache
from importlib import import_module

from attrs import evolve

from adapter import Defect
from l0lab.catalogue import bugs
from l0lab.catalogue.entry import Entry
from l0sim import InputError, load_named

_OWN = re.compile(r"[\w.]+:\w+")


@cache
def entries() -> dict[str, Entry]:
    modules = pkgutil.iter_modules(bugs.__path__, f"{bugs.__name__}.")
    found = (import_module(module.name).ENTRY for module in modules)
    return {entry.name: entry for entry in found}


def names_an_entry(text: str) -> bool:
    """Whether it is the name of one, or `module:OBJECT` and no file."""
    return text in entries() or bool(_OWN.fullmatch(text) and not os.path.exists(text))


def find_entry(name: str) -> Entry:
    """Return the catalogue's entry of that name, or the user's that `module:OBJECT` names."""
    if name in entries():
        return entries()[name]
    if ":" not in name:
        raise InputError.unknown("bug", name, [*entries(), "module:OBJECT"])
    if not isinstance(entry := load_named(name, "entry", "module:OBJECT"), Entry):
        raise InputError(f"the entry {name!r} must be an l0lab.Entry")
    beside = vars(import_module(name.partition(":")[0].removesuffix(".py"))).values()
    namesakes = (each for each in beside if isinstance(each, Defect) and each.name == entry.name)
    return evolve(entry, defect=entry.defect or next(namesakes, None))
