"""l0sim's own error. It imports nothing heavy, as the pytest plugin and `--help` need it."""

import traceback

OWN_ERROR_STATUS = 70
"""`EX_SOFTWARE`, which the programs under `exec` seldom give."""


class InternalError(Exception):
    """A bug in l0sim itself, one of its defects included. It says nothing of the user's program.

    A choice or a file of the user's that cannot be used is an `InputError` instead.
    """

    trace = ""
    """The traceback as text, which crosses from a worker or a child as its frames cannot."""

    @classmethod
    def of(cls, error: Exception) -> "InternalError":
        if isinstance(error, cls):
            return error
        problem = f"{type(error).__name__}: {error}".removesuffix(": ")
        own = cls(f"l0sim's own error, and no finding: {problem}")
        own.trace = "".join(["Traceback:\n", *traceback.format_tb(error.__traceback__)])
        own.__cause__ = error
        for note in getattr(error, "__notes__", ()):
            own.add_note(note)
        return own
