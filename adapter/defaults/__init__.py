"""The steps in which a release differs from today's adapter without being wrong.

Each module has one `DEFAULTS`.
"""

import pkgutil
from functools import cache
from importlib import import_module
from typing import NamedTuple

from adapter.defects.defect import Span
from adapter.steps import Replacement


class Default(NamedTuple):
    adapter: str
    releases: Span
    replacement: Replacement


@cache
def all_defaults() -> list[Default]:
    modules = pkgutil.iter_modules(__path__, f"{__name__}.")
    return [each for module in modules for each in import_module(module.name).DEFAULTS]
