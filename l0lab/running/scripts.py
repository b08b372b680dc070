"""Loading a user's scenario file."""

import inspect
import linecache
import os
import shlex
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source, module_from_spec
from types import ModuleType
from typing import NamedTuple

from attrs import field, frozen

from l0lab.running.runner import Scenario, users_code
from l0lab.running.setup import Setup
from l0sim import InputError, read_input

_MAX_MIB = 16
_MODULE = "l0sim_scenario"
_SHAPE = "a Python file that defines a plain function `scenario(sim)`"


class Script(NamedTuple):
    scenario: Scenario
    setup: Setup
    """The file's own `SETUP`, which options override."""


@frozen
class ScriptFile:
    """A script as it was when it was read, so that every run and worker has the same one."""

    path: str
    source: bytes = field(repr=False)

    @classmethod
    def read(cls, path: str) -> "ScriptFile":
        source = read_input(path, "scenario", _MAX_MIB, f"Give {_SHAPE}")
        if b"\0" in source:
            raise InputError(f"{path} is binary or UTF-16. A scenario is UTF-8 text: {_SHAPE}")
        if not path.endswith(".py") and b"---> ur" in source:
            command = f"l0sim replay {shlex.quote(path)}"
            raise InputError(f"{path} is a log, not a scenario. Try: {command}")
        return cls(path, source)

    @property
    def folder(self) -> str:
        return os.path.dirname(os.path.abspath(self.path))

    def load(self) -> Script:
        """Run the file's top level, with its folder first on the import path, as Python would."""
        path = self.path
        spec = ModuleSpec(_MODULE, SourceFileLoader(_MODULE, path))
        module = sys.modules[_MODULE] = module_from_spec(spec)
        module.__file__ = path
        if sys.path[:1] != [self.folder]:
            sys.path.insert(0, self.folder)
        advice = f"{path} is not a scenario, which is {_SHAPE}. `l0sim exec` runs any program"
        try:
            self._execute(module)
        except InputError as error:
            is_meant = b"scenario" in self.source
            raise (error if is_meant else InputError(f"{error}\n{advice}")) from None
        scenario, setup = getattr(module, "scenario", None), getattr(module, "SETUP", Setup())
        if not _is_plain_function_of_one(scenario):
            raise InputError(advice)
        if not isinstance(setup, Setup):
            kind = type(setup).__name__
            raise InputError(f"SETUP in {path} must be an l0lab.Setup, not a {kind}")
        return Script(module.scenario, setup)

    def _execute(self, module: ModuleType) -> None:
        with users_code():
            try:
                code = compile(self.source, self.path, "exec")
            except (RecursionError, MemoryError):
                raise InputError(f"{self.path} nests too deeply for Python to compile") from None
            # Reports quote the line at fault, and the file here may be another or none.
            with suppress(UnicodeDecodeError, SyntaxError):
                lines = [f"{line}\n" for line in decode_source(self.source).split("\n")]
                linecache.cache[self.path] = len(self.source), None, lines, self.path
            exec(code, vars(module))


def _is_plain_function_of_one(candidate: object) -> bool:
    # Calling one of these would run nothing, and so pass.
    lazy = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
    if not callable(candidate) or any(test(candidate) for test in lazy):
        return False
    try:
        inspect.signature(candidate).bind(None)
    except (TypeError, ValueError):
        return False
    return True
