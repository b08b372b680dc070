"""What each entry showed when it was run. benchmarks/survey.py makes observations.json."""

import json
from collections.abc import Mapping
from enum import Enum
from functools import cache
from importlib.resources import files

import cattrs
from attrs import field, frozen

FORMAT = 1


class Kind(Enum):
    ABORT = "abort"
    CRASH = "crash"
    HANG = "hang"
    STOP = "stop"
    """One of those two, where a text does not say which."""
    LEAK = "leak"
    GROWTH = "growth"
    ERROR = "error"
    FINDING = "finding"
    """One of l0sim's own."""


@frozen
class Symptom:
    kind: Kind
    marks: frozenset[str]
    """What tells it from others of its kind, such as `in:urEventWait`."""

    def of(self, prefix: str) -> frozenset[str]:
        parts = (mark.partition(":") for mark in self.marks)
        return frozenset(rest for first, colon, rest in parts if colon and first == prefix)


@frozen
class Trial:
    """A reproducer that failed under `exec` on Intel's binary."""

    options: tuple[str, ...]
    """Those of `exec` that it took."""
    finding: str = ""
    printed: str = ""
    """What it said itself."""


@frozen(kw_only=True)
class Observation:
    adapter: str
    """Where it was made: Intel's binary or, for a bug that no release has, the model."""
    finding: str
    variables: Mapping[str, str] = field(factory=dict)
    """Those of its main trigger that it cannot do without."""
    workarounds: tuple[Mapping[str, str], ...] = ()
    """Variables with which its triggers drew no error. An empty value stands for unset."""
    symptoms: tuple[Symptom, ...] = ()
    words: frozenset[str] = frozenset()
    trials: Mapping[str, Trial] = field(factory=dict)
    """By the suffix of the reproducer's file."""


@cache
def observations() -> dict[str, Observation]:
    stored = json.loads((files(__package__) / "observations.json").read_bytes())
    return cattrs.structure(stored["entries"], dict[str, Observation])
