"""The choices that a schedule makes, and the replay token that names the unusual ones.

A token is `t1:` and then choices such as `r3.4`, with `-` between them: the freedom's letter, how
many of that freedom came before, and the choice. All other choices are 0. Each freedom is counted
by itself, so a new one leaves the meaning of older tokens as it was.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from l0sim.core.errors import InputError

STALLS_NS = (0, 100, 1_000, 10_000, 1_000_000)
LONGEST = len(STALLS_NS) - 1
DEFER = 4
MOST_TURNS = 14
"""Among how many threads one choice can be."""
_LETTERS = "rdso"


class Freedom(IntEnum):
    RUN = 0
    """How long a command runs: its cost, no time, 10 or 100 times its cost, or until needed."""
    DELAY = 1
    """How long a ready command is passed over, as an index into `STALLS_NS`."""
    STALL = 2
    """How long a thread lets others overtake it, likewise."""
    ORDER = 3
    """Which of a native program's threads goes on, counted from the one that went last."""


OPTIONS = (DEFER + 1, len(STALLS_NS), len(STALLS_NS), MOST_TURNS)


class Choice(NamedTuple):
    freedom: Freedom
    turn: int
    value: int


def pack_choice(freedom: Freedom, value: int, threads: int = 2) -> int:
    """Return a byte. `ORDER` takes all the codes that are left, to tell among how many it was."""
    return (freedom + threads - 2) << 4 | value


def threads_to_choose_from(recorded: bytes) -> list[int]:
    """Return how many there were, for each choice of `ORDER`."""
    return [(byte >> 4) - Freedom.ORDER + 2 for byte in recorded if byte >> 4 >= Freedom.ORDER]


def unpack_choices(recorded: bytes) -> list[Choice]:
    """Return all that a schedule recorded, in the order of the run."""
    turns = [0] * len(Freedom)
    choices = []
    for byte in recorded:
        freedom = Freedom(min(byte >> 4, Freedom.ORDER))
        choices.append(Choice(freedom, turns[freedom], byte & 15))
        turns[freedom] += 1
    return choices


def format_token(choices: Iterable[Choice]) -> str:
    unusual = [f"{_LETTERS[freedom]}{turn}.{value}" for freedom, turn, value in choices if value]
    return "t1:" + ("-".join(unusual) or "0")


def parse_token(token: str) -> list[Choice]:
    version, _, body = token.partition(":")
    if version != "t1":
        raise InputError(f"this release reads schedule tokens that start with t1:, not {version}:")
    choices = []
    for piece in [] if body == "0" else body.split("-"):
        match = re.fullmatch(rf"([{_LETTERS}])([0-9]{{1,9}})\.(1?[0-9])", piece)
        if match is None or int(match[3]) >= OPTIONS[_LETTERS.index(match[1])]:
            raise InputError(f"the schedule token has {piece[:40]!r} where one like r3.4 belongs")
        choices.append(Choice(Freedom(_LETTERS.index(match[1])), int(match[2]), int(match[3])))
    return choices
