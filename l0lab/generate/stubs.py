"""The stub of an API's facade, by which mypy and editors see the methods that it is given."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

_HEADER = "# `make generate` writes this file from the declarations on the API's parts.\n"


def stub_path(facade: type) -> Path:
    return Path(inspect.getfile(facade)).with_suffix(".pyi")


def stub_of(facade: type) -> str:
    """Return the text of the stub. Its imports have yet to be sorted."""
    imports: dict[str, None] = {}
    headings = []
    for method in vars(facade).values():
        if hasattr(method, "__wrapped__"):
            heading = _heading(method.__wrapped__)
            imports |= dict.fromkeys(_imports_for(heading, method.__wrapped__))
            headings.append(heading)
    body = textwrap.indent("\n".join(headings), "    ")
    return f"{_HEADER}\n{''.join(imports)}\nclass {facade.__name__}:\n{body}"


def _heading(method: Callable[..., Any]) -> str:
    """Return the signature and the docstring, as they stand in the source."""
    lines = textwrap.dedent(inspect.getsource(method)).splitlines(keepends=True)
    function = ast.parse("".join(lines)).body[0]
    assert isinstance(function, ast.FunctionDef)
    if not ast.get_docstring(function):
        raise TypeError(f"{method.__qualname__} needs a docstring, as it is part of an API")
    return "".join(lines[function.lineno - 1 : function.body[0].end_lineno])


def _imports_for(heading: str, method: Callable[..., Any]) -> Iterator[str]:
    module = inspect.getmodule(method)
    assert module is not None
    for node in ast.walk(ast.parse(heading)):
        if isinstance(node, ast.Name) and node.id in vars(module):
            own = f"from {module.__name__} import {node.id}\n"
            yield _imports_of(module).get(node.id, own)


@cache
def _imports_of(module: ModuleType) -> dict[str, str]:
    return {
        alias.asname or alias.name: f"from {node.module} import {ast.unparse(alias)}\n"
        for node in ast.parse(inspect.getsource(module)).body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
