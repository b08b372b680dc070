"""Loading a user's scenario file."""

import inspect
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from l0lab.running.runner import Scenario, users_code
from l0lab.running.setup import Setup
from l0sim import InputError

_MAX_BYTES = 16 * 2**20
_MODULE = "l0sim_scenario"
_SHAPE = "a Python file that defines a plain function `scenario(sim)`"


class Script(NamedTuple):
    scenario: Scenario
    setup: Setup
    """The file's own `SETUP`, which options override."""


def load_script(path: str) -> Script:
    """Run the file's top level, with its folder first on the import path, as Python would."""
    source = _read(path)
    if not path.endswith(".py") and b"---> ur" in source:
        raise InputError(f"{path} is a log, not a scenario. Try: l0sim replay {path}")
    spec = ModuleSpec(_MODULE, SourceFileLoader(_MODULE, path))
    module = sys.modules[_MODULE] = module_from_spec(spec)
    module.__file__ = path
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    advice = f"{path} is not a scenario, which is {_SHAPE}. `l0sim exec` runs any program"
    try:
        _execute(source, path, module)
    except InputError as error:
        raise (error if b"scenario" in source else InputError(f"{error}\n{advice}")) from None
    scenario, setup = getattr(module, "scenario", None), getattr(module, "SETUP", Setup())
    if not _is_plain_function_of_one(scenario):
        raise InputError(advice)
    if not isinstance(setup, Setup):
        raise InputError(f"SETUP in {path} must be an l0lab.Setup, not a {type(setup).__name__}")
    return Script(module.scenario, setup)


def _execute(source: bytes, path: str, module: ModuleType) -> None:
    with users_code():
        try:
            code = compile(source, path, "exec")
        except (RecursionError, MemoryError):
            raise InputError(f"{path} nests too deeply for Python to compile") from None
        exec(code, vars(module))


def _read(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            source = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Give {_SHAPE}") from None
    if len(source) > _MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of 16 MiB for a scenario")
    if b"\0" in source:
        raise InputError(f"{path} is binary or UTF-16. A scenario is UTF-8 text: {_SHAPE}")
    return source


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
