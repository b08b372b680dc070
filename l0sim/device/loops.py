"""Tells from its source that a polling loop has no way out, which saves running it to the limit."""

import ast
import linecache
from contextlib import suppress

from l0sim.core.places import LogLine, Place, Stack

_MAY_CHANGE_STATE = (ast.BoolOp, ast.IfExp, ast.NamedExpr)


def is_a_bare_loop(location: Place) -> bool:
    """Whether the call at `location` is all that a `while` tests, and its body only waits."""
    if isinstance(location, LogLine | Stack):
        return False
    with suppress(SyntaxError, ValueError, RecursionError):
        for loop in ast.walk(ast.parse("".join(linecache.getlines(location.file)))):
            if isinstance(loop, ast.While) and loop.lineno == location.line:
                parts = list(ast.walk(loop.test))
                return (
                    all(map(_only_waits, loop.body))
                    and sum(isinstance(each, ast.Call) for each in parts) == 1
                    and not any(isinstance(each, _MAY_CHANGE_STATE) for each in parts)
                )
    return False


def _only_waits(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Continue():
            return True
        case ast.Expr(ast.Call(ast.Attribute(attr="sleep"), [ast.Constant() | ast.Name()], [])):
            return True
    return False
