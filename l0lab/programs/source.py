"""A scenario as lines of Python, which can be run or saved as a file."""

import linecache
import re
import textwrap
from collections.abc import Sequence

from attrs import evolve, field, frozen

import adapter
import l0sim
from l0lab.running.runner import Scenario
from l0lab.running.setup import Setup

FILE_NAME = "scenario.py"
_IMPORTS = {"contextlib": ["suppress"], "adapter": adapter.__all__, "l0sim": l0sim.__all__}
_KEPT_CHOICES = (
    "adapter",
    "defects",
    "env",
    "device",
    "schedule",
    "faults",
    "pedantic",
    "moves_bytes",
)


@frozen
class Program:
    statements: Sequence[str]
    """The body of `scenario(sim)`, in which `ur` is `sim.ur`. A statement may span lines."""
    setup: Setup = field(factory=Setup)

    def text(self) -> str:
        body = textwrap.indent("\n".join(["ur = sim.ur", *self.statements]), "    ")
        code = f"def scenario(sim):\n{body}\n"
        words = set(re.findall(r"\w+", code))
        imports = "".join(
            f"from {module} import {', '.join(used)}\n"
            for module, names in _IMPORTS.items()
            if (used := [name for name in names if name in words])
        )
        return with_setup(f"{imports}\n\n{code}".lstrip(), self.setup)

    def scenario(self, file_name: str = FILE_NAME) -> Scenario:
        text = self.text()
        # Reports quote the line at fault, and there is no file to read it from.
        linecache.cache[file_name] = (len(text), None, text.splitlines(True), file_name)
        names: dict[str, Scenario] = {}
        exec(compile(text, file_name, "exec"), names)
        return names["scenario"]


def with_setup(text: str, setup: Setup) -> str:
    """Return a scenario file with `setup` as its `SETUP`, after its first imports."""
    shown, defaults = evolve(setup, env=setup.public_env), Setup()
    choices = [
        f"{name}={getattr(shown, name)!r}"
        for name in _KEPT_CHOICES
        if getattr(shown, name) != getattr(defaults, name)
    ]
    if not choices:
        return text
    imports = re.match(r"((?:from|import) .*\n)*", text)
    assert imports is not None
    rest = text[imports.end() :].lstrip("\n")
    gap = "\n\n" * rest.startswith(("def ", "class ", "@"))
    own = "from l0lab import Setup\n"
    return f"{imports[0].replace(own, '')}{own}\nSETUP = Setup({', '.join(choices)})\n{gap}{rest}"
