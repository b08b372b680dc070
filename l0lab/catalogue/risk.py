"""What it takes to meet a bug that is not fixed, and what harm it does."""

from enum import Enum

from attrs import frozen


class Reach(Enum):
    DEFAULT = "default settings"
    """A SYCL program in `l0lab/reproducers/sycl` shows it."""
    VARIABLE = "a variable"
    DIRECT = "direct calls"
    """Of UR, or of Level Zero beside it. No SYCL program of ours makes the calls that it takes."""
    FAILURE = "a driver call that fails"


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
