"""What it takes to meet a bug that is not fixed, and what harm it does."""

from enum import Enum

from attrs import frozen


class Reach(Enum):
    DEFAULT = "default settings"
    """A plain SYCL program shows it on the latest release, with no variable but the choice of its
    adapter. It may take two cards, or a property of a queue.
    """
    VARIABLE = "a variable"
    """It takes one of the adapter's variables."""
    DIRECT = "direct calls"
    """It takes calls of UR, or of Level Zero beside it, that no SYCL program of ours makes."""
    FAILURE = "a driver call that fails"
    """Memory has to run out, or the device has to be lost."""


class Harm(Enum):
    DATA = "wrong data"
    HANG = "a hang"
    CRASH = "a crash"
    REFUSAL = "a valid call fails"
    ANSWER = "a wrong answer to a query"
    GROWTH = "memory grows"
    LEAK = "objects are never destroyed"
    NONE = "none is known"
    """It breaks the specification, in a way that Intel's driver forgives."""


@frozen
class Risk:
    reach: Reach
    harm: Harm
    takes: str
    """What a program has to do, as a phrase."""
