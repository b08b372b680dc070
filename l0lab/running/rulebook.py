"""Every rule of the three packages."""

from functools import cache
from importlib import import_module

from l0sim import Rule

# Imported on use, as few runs need the C driver's package.
_RULE_MODULES = (
    "l0sim.checks.rules",
    "l0sim.compiled.rules",
    "l0sim.native.rules",
    "adapter.contract.rules",
    "adapter.common.rules",
    "adapter.pooling.rules",
    "l0lab.running.rules",
)


@cache
def all_rules() -> dict[str, Rule]:
    """Return the rules by id, in alphabetical order."""
    values = (value for name in _RULE_MODULES for value in vars(import_module(name)).values())
    rules = {value.id: value for value in values if isinstance(value, Rule)}
    return dict(sorted(rules.items()))
