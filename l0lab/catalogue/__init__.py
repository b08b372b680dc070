"""The catalogue of upstream bugs. Each module of `bugs` has one `ENTRY`."""

import pkgutil
from functools import cache
from importlib import import_module

from l0lab.catalogue import bugs
from l0lab.catalogue.entry import Entry
from l0sim import InputError


@cache
def entries() -> dict[str, Entry]:
    modules = pkgutil.iter_modules(bugs.__path__, f"{bugs.__name__}.")
    found = (import_module(module.name).ENTRY for module in modules)
    return {entry.name: entry for entry in found}


def find_entry(name: str) -> Entry:
    if name not in entries():
        raise InputError.unknown("bug", name, entries())
    return entries()[name]
