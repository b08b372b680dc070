"""Docstrings as text for a page, those under attributes and constants included."""

import ast
import inspect
import textwrap
from collections.abc import Container, Iterable, Sequence
from functools import cache
from itertools import pairwise
from types import ModuleType

from l0lab.reports.pages import markdown


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return markdown([heading, *rows], "<" * len(heading))


def one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def own_doc(thing: object) -> str:
    """Return its own docstring: a class without one must not get its base's."""
    text = vars(thing).get("__doc__") if inspect.isclass(thing) else thing.__doc__
    return inspect.cleandoc(text or "")


@cache
def attribute_docs(owner: type | ModuleType) -> dict[str, str]:
    """Return the text under each assignment, in `__init__` too, and that of each property."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(owner)))
    docs = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            for first, second in pairwise(node.body):
                match first, second:
                    case (
                        ast.AnnAssign(target=target) | ast.Assign(targets=[target, *_]),
                        ast.Expr(value=ast.Constant(value=str(text))),
                    ):
                        docs[ast.unparse(target).removeprefix("self.")] = one_line(text)
    for name, member in vars(owner).items():
        if isinstance(member, property) and member.__doc__:
            docs[name] = one_line(member.__doc__)
    return docs


def key_table(owner: type, without: Container[str] = ()) -> str:
    docs = attribute_docs(owner)
    return table(("Key", "Value"), ((f"`{k}`", v) for k, v in docs.items() if k not in without))
