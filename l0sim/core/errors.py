"""Exceptions that end a run. A refused driver call is a `ZeError` instead."""

import difflib
from collections.abc import Iterable
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """The user's option, name or file cannot be used. The message says what would be valid."""

    @classmethod
    def unknown(cls, what: str, name: str, valid: Iterable[str]) -> "InputError":
        """Return the error for a `name` that is not among the `valid` ones."""
        names = list(valid)
        longer = [other for other in names if name and other.startswith(name)]
        close = difflib.get_close_matches(name, longer or names, n=1, cutoff=0 if longer else 0.6)
        hint = f" Did you mean {close[0]}?" if close else ""
        return cls(f"unknown {what} {name!r}.{hint} Valid: {', '.join(names)}")


class Hang(Exception):
    """The program can never go on. Raised in the main thread once the finding is recorded."""


def require_ran(result: T, what: str) -> T:
    """Return the `result` of calling the user's function, unless that call ran none of it."""
    if isinstance(result, CoroutineType | GeneratorType | AsyncGeneratorType):
        if isinstance(result, CoroutineType):
            result.close()  # Python would warn that it was never awaited.
        kind = type(result).__name__.replace("_", " ")
        raise InputError(
            f"{what} returned the {kind} `{result.__name__}`, whose body never ran. "
            "Write plain blocking code, with no `async` or `yield`"
        )
    return result
