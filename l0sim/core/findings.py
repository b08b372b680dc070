"""Findings as data, and the calls that they point at."""

import os
from collections.abc import Callable, Hashable, Iterator
from typing import Literal, NamedTuple

from attrs import define, field, frozen

Severity = Literal["error", "warning"]
_MAX_LOCATIONS = 10


class Location(NamedTuple):
    """A line of a scenario or a log."""

    file: str
    line: int

    def __str__(self) -> str:
        # An absolute path would make reports differ between machines.
        name = os.path.basename(self.file) if os.path.isabs(self.file) else self.file
        return f"{name}:{self.line}"


class LogLine(Location):
    """A line of a log. Unlike a line of code, it is a new one in each turn of a program's loop."""


@define(eq=False)
class Call:
    """A call that the program made, with its first argument."""

    function: str
    subject: object
    where: tuple[str, int]
    """The file and the line. Few calls are ever reported, and a plain pair is cheaper to make."""

    def __str__(self) -> str:
        return f"{self.function}({'' if self.subject is None else self.subject})"

    @property
    def location(self) -> Location:
        where = self.where
        return where if isinstance(where, Location) else Location(*where)

    @location.setter
    def location(self, location: Location) -> None:
        self.where = location

    @property
    def located(self) -> str:
        return f"{self} at {self.location}"


@frozen
class Rule:
    """Something that a check demands. The id is stable across releases."""

    id: str
    severity: Severity
    summary: str


@define
class Finding:
    """One cause of a broken rule, described by its first occurrence."""

    rule: str
    severity: Severity
    message: str
    details: tuple[str, ...]
    at_ns: int
    locations: list[Location] = field(factory=list)
    """The first few distinct lines where it happened."""
    count: int = 0


class Findings:
    """What the checks found in one run, in order of first occurrence."""

    def __init__(self, now_ns: Callable[[], int]) -> None:
        self._now_ns = now_ns
        self._by_cause: dict[Hashable, Finding] = {}
        self.tell_apart: Callable[[str, str, str], Hashable] | None = None
        """Sorts a cause's lines by rule, first message and place. Each sort is a finding."""
        self.on_new: Callable[[], None] | None = None
        self._sorts: dict[Hashable, Hashable] = {}

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._by_cause.values())

    def __len__(self) -> int:
        return len(self._by_cause)

    def add(
        self,
        rule: Rule,
        call: Call | None,
        message: str,
        *details: str,
        cause: Hashable = None,
        severity: Severity | None = None,
    ) -> Finding:
        """Record that `call` broke `rule`.

        Repeats with the same rule, function and `cause` only raise the count.
        """
        severity = severity or rule.severity
        key: Hashable = (rule.id, severity, call and call.function, cause)
        if self.tell_apart is not None:
            site = key, (place := call and call.location)
            if site not in self._sorts:
                self._sorts[site] = self.tell_apart(rule.id, message, str(place or ""))
            key = key, self._sorts[site]
        finding = self._by_cause.get(key)
        if finding is None:
            finding = Finding(rule.id, severity, message, details, self._now_ns())
            self._by_cause[key] = finding
        finding.count += 1
        locations = finding.locations
        if call and len(locations) < _MAX_LOCATIONS and call.location not in locations:
            locations.append(call.location)
        if finding.count == 1 and self.on_new is not None:
            self.on_new()
        return finding
