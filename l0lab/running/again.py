"""The line of shell that repeats a run."""

import os
import re
import shlex
from collections.abc import Sequence

from l0lab.running.setup import Setup


def again(words: Sequence[str], setup: Setup, command: Sequence[str] = ()) -> str:
    """Return the line that repeats a run: a subcommand's `words`, and the program's `command`."""
    words, options = list(words), setup.options()
    # A file whose name looks like an option goes last.
    if words[0] in ("run", "replay") and re.match("-.", words[1]):
        command = [words.pop(1)]
    parts = ["l0sim", *map(_quote, (*words, *options))]
    for name in sorted(setup.env.keys() - setup.public_env.keys()):
        parts += ["--env", f'{name}="${name}"' if name.isidentifier() else _quote(f"{name}=...")]
    return " ".join([*parts, *(["--", *map(_quote, command)] if command else [])])


def _quote(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    plain = (
        chr(b) if 32 <= b < 127 and chr(b) not in "'\\" else f"\\x{b:02x}"
        for b in os.fsencode(word)
    )
    return f"$'{''.join(plain)}'"
