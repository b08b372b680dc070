"""Every rule of the three packages, wherever it is defined."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path

from l0sim import Rule

_PACKAGES = ("l0sim", "adapter", "l0lab")
_DEFINES_A_RULE = re.compile(r"\bRule\(")


@cache
def all_rules() -> dict[str, Rule]:
    """Return the rules by id, in alphabetical order."""
    rules: dict[str, Rule] = {}
    for package in _PACKAGES:
        root = Path(import_module(package).__path__[0])
        for path in root.rglob("*.py"):
            # Importing every module would need every extra.
            if _DEFINES_A_RULE.search(path.read_text("utf-8")):
                module = import_module(
                    ".".join(path.relative_to(root.parent).with_suffix("").parts)
                )
                rules |= {v.id: v for v in vars(module).values() if isinstance(v, Rule)}
    return dict(sorted(rules.items()))
