"""Exceptions that end a run. A refused driver call is a `ZeError` instead."""

import difflib
from collections.abc import Iterable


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
