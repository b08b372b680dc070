"""A scenario as lines of Python, which can be run or saved as a file."""

import linecache
import re
import textwrap
from collections.abc import Sequence

from attrs import asdict, field, frozen

from l0lab.running.runner import Scenario
from l0lab.running.setup import Setup

FILE_NAME = "scenario.py"
_IMPORTS = {
    "adapter": (
        "EventInfo",
        "LaunchProperty",
        "MapFlag",
        "MemFlag",
        "NativeProperties",
        "ProfilingInfo",
        "QueueFlag",
        "QueueInfo",
    ),
    "l0lab": ("Setup",),
    "l0sim": ("SPIRV_MAGIC", "KernelCode"),
}


@frozen
class Program:
    statements: Sequence[str]
    """The body of `scenario(sim)`, in which `ur` is `sim.ur`. A statement may span lines."""
    setup: Setup = field(factory=Setup)

    def text(self) -> str:
        body = textwrap.indent("\n".join(["ur = sim.ur", *self.statements]), "    ")
        choices = ", ".join(f"{name}={value!r}" for name, value in _choices(self.setup))
        code = f"SETUP = Setup({choices})\n" * bool(choices) + f"\n\ndef scenario(sim):\n{body}\n"
        words = set(re.findall(r"\w+", code))
        imports = "".join(
            f"from {module} import {', '.join(used)}\n"
            for module, names in _IMPORTS.items()
            if (used := [name for name in names if name in words])
        )
        return (imports + "\n" * bool(choices) + code).lstrip()

    def scenario(self, file_name: str = FILE_NAME) -> Scenario:
        text = self.text()
        # Reports quote the line at fault, and there is no file to read it from.
        linecache.cache[file_name] = (len(text), None, text.splitlines(True), file_name)
        names: dict[str, Scenario] = {}
        exec(compile(text, file_name, "exec"), names)
        return names["scenario"]


def _choices(setup: Setup) -> list[tuple[str, object]]:
    values = asdict(setup, recurse=False) | {"pool": setup.pool_name}
    return [(name, value) for name, value in values.items() if value]
