"""Names with arguments, such as `bounded(limit=64)`, and the parameters that take them."""

import ast
import inspect
from collections.abc import Callable, Mapping

from l0sim import InputError

Value = bool | int | float | str | None
Arguments = Mapping[str, Value]

_MAX_LENGTH = 1000
_WORDS: Arguments = {"true": True, "false": False, "none": None}
_KINDS = {bool: "true or false", int: "a whole number"}


def split_arguments(text: str) -> tuple[str, dict[str, Value]]:
    """Return the name and its arguments. Nothing in `text` is run."""
    name, bracket, rest = text.rpartition("(")
    if not bracket:
        return text, {}
    call = _parsed(f"_({rest}")
    if isinstance(call, ast.Call) and not call.args:
        arguments = {each.arg: _value(each.value) for each in call.keywords if each.arg}
        if len(arguments) == len(call.keywords):
            return name.strip(), arguments
    raise InputError(f"arguments go by name, as in bounded(limit=64), and not as in {text[:80]!r}")


def parse_value(text: str) -> Value:
    return text.strip() if (node := _parsed(text)) is None else _value(node)


def spelt(name: str, arguments: Mapping[str, object]) -> str:
    given = ", ".join(f"{parameter}={value!r}" for parameter, value in arguments.items())
    return f"{name}({given})" if given else name


def parameters_of(function: Callable[..., object], skipped: int) -> dict[str, object]:
    """Return the defaults of the parameters that follow the first few, by name."""
    parameters = list(inspect.signature(function).parameters.values())[skipped:]
    by_name = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
    return {each.name: each.default for each in parameters if each.kind in by_name}


def check_arguments(name: str, parameters: Mapping[str, object], arguments: Arguments) -> None:
    for parameter, value in arguments.items():
        if parameter not in parameters:
            taken = ", ".join(parameters) or "none"
            raise InputError(f"{name} has no parameter {parameter}. It takes: {taken}")
        kind = type(parameters[parameter])
        if kind in _KINDS and type(value) is not kind:
            raise InputError(f"{parameter} of {name} is {_KINDS[kind]}, not {value!r}")
    for parameter, default in parameters.items():
        if default is inspect.Parameter.empty and parameter not in arguments:
            raise InputError(f"{name} needs an argument, as in {name}({parameter}=...)")


def count(parameter: str, value: int, most: int = 65_536) -> int:
    """Return `value`, if it can be a number of things."""
    if not 1 <= value <= most:
        raise InputError(f"{parameter} takes 1 to {most:,}, not {value:,}")
    return value


def _parsed(text: str) -> ast.expr | None:
    if len(text) > _MAX_LENGTH:
        raise InputError(f"arguments may have {_MAX_LENGTH:,} characters, not {len(text):,}")
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _value(node: ast.expr) -> Value:
    if isinstance(node, ast.Name):
        return _WORDS.get(node.id, node.id)
    try:
        if isinstance(value := ast.literal_eval(node), Value):
            return value
    except (ValueError, TypeError):
        pass
    raise InputError(f"an argument is a number, a word or a string, not {ast.unparse(node)[:80]}")
