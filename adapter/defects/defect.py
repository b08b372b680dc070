"""What a defect is."""

from collections.abc import Sequence
from typing import Literal

from attrs import frozen

from adapter.intel.releases import RELEASES, is_between
from adapter.steps import Replacement, steps_of
from l0sim import InputError

FIRST, LATEST = RELEASES[0], RELEASES[-1]


@frozen
class Span:
    """Intel's releases from `first` to `last`."""

    first: str
    last: str
    seen: str = ""
    """Where Intel's binary showed it. The rest is inferred from tags, dates and strings."""

    def __attrs_post_init__(self) -> None:
        for version in {self.first, self.last}.difference(RELEASES):
            raise InputError.unknown("release", version, RELEASES)

    def __str__(self) -> str:
        return self.first if self.first == self.last else f"{self.first} to {self.last}"

    def covers(self, version: str) -> bool:
        return is_between(version, self.first, self.last)


def seen(first: str, last: str) -> Span:
    """Return those releases, for a bug that Intel's binary showed in each."""
    return Span(first, last, str(Span(first, last)))


@frozen(eq=False)
class Defect:
    """A bug, as the replacement of a step in each adapter that had it."""

    name: str
    adapters: Sequence[Literal["v1", "v2"]]
    replacements: Sequence[Replacement]
    shipped: Span | None = None
    """None if no release that l0sim knows has it."""

    def __attrs_post_init__(self) -> None:
        if not self.adapters or not {*self.adapters} <= {"v1", "v2"}:
            raise InputError(f'the defect {self.name} needs its adapters as a list, such as ["v1"]')
        given = self.replacements
        if not (
            given and isinstance(given, Sequence) and all(type(r) is Replacement for r in given)
        ):
            raise InputError(f"the defect {self.name} needs a list of STEP.replaced_by(FUNCTION)")

    def replacements_in(self, adapter: str) -> Sequence[Replacement]:
        if adapter not in self.adapters:
            homes = " and ".join(self.adapters)
            raise InputError(f"the defect {self.name} is one of {homes}, not of {adapter}")
        for step, _ in self.replacements:
            if step not in steps_of(adapter):
                foreign = f"{step.module}.{step}, which is no step of {adapter}"
                raise InputError(f"the defect {self.name} replaces {foreign}")
        return self.replacements

    def describe_releases(self) -> str:
        """Return which releases have it, and how that is known."""
        span = self.shipped
        if span is None:
            return f"none since {FIRST} (inferred)"
        if span.seen == str(span):
            return f"{span} (seen on Intel's binaries)"
        evidence = f"seen on Intel's {span.seen}, else inferred" if span.seen else "inferred"
        return f"{span} ({evidence})"
