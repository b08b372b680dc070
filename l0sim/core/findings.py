"""Findings as data: the rule, the calls and objects that take part, and whose fault it is."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Literal, NamedTuple

from attrs import define, field, frozen

from l0sim.core.calls import Call
from l0sim.core.places import Location, Place, Stack, source_of

Severity = Literal["error", "warning"]
Blame = Literal["program", "runtime", "adapter", "unknown"]
MAX_LOCATIONS = 10


@frozen
class Rule:
    """Something that a check demands. The id is stable across releases."""

    id: str
    severity: Severity
    summary: str
    blame: Blame = field(default="unknown", kw_only=True)
    """Who breaks it, where the rule alone tells. Driver calls of the program's own outrank it."""
    limit: str = field(default="", kw_only=True)
    """What the check cannot see or does not report, and why."""


class Touch(NamedTuple):
    """What one side of a finding does to memory."""

    kind: str
    """`kernel`, `copy`, `fill`, `host function`, or `host` or `host task` for a thread's access."""
    writes: bool
    atomic: bool = False
    kernel: str | None = None
    """Its name, as its author wrote it."""
    line: Location | None = None
    """The line inside the kernel."""


class Span(NamedTuple):
    """The bytes that a finding is about."""

    memory: str
    """The name of the program's block, or else of the driver's allocation."""
    offset: int
    """Of the first one."""
    size: int
    """How many there are. They need not lie side by side."""


class Side(NamedTuple):
    """Another call that has a part in a finding. It prints as a sentence."""

    role: str
    """What the call did, such as `appended` or `destroyed`, or `first` and `second` in a race."""
    call: Call
    lead: str = ""
    """The words before the call, if they are not "It was ROLE by"."""
    sentence: str = ""
    """All the words, if they do not end with the call."""
    within: Stack | None = None
    """Where in native code it did that, if the call's own `within` may be elsewhere."""
    touch: Touch | None = None

    def __str__(self) -> str:
        return self.sentence or f"{self.lead or f'It was {self.role} by'} {self.call.located}."


Evidence = str | Side


@define
class Finding:
    """One cause of a broken rule, described by its first occurrence."""

    rule: str
    """Its id."""
    severity: Severity
    """`error` or `warning`."""
    message: str
    """What broke it."""
    evidence: tuple[Evidence, ...]
    """The sentences and sides that explain it, in the order in which to tell them."""
    at_ns: int
    blame: Blame = "unknown"
    objects: tuple[str, ...] = ()
    """The names of those that it is about."""
    locations: list[Place] = field(factory=list)
    """The first few distinct places where it happened."""
    count: int = 0
    test: str | None = None
    """The test that caused it, in a native test suite."""
    within: Stack | None = None
    """The native code at its first occurrence."""
    span: Span | None = None
    blame_is_judged: bool = False
    """Whether the check named the culprit itself, so that it holds under a runtime too."""

    @property
    def details(self) -> tuple[str, ...]:
        """The evidence, as sentences."""
        return tuple(map(str, self.evidence))

    @property
    def sides(self) -> list[Side]:
        return [each for each in self.evidence if isinstance(each, Side)]

    @property
    def source(self) -> Location | None:
        """The user's own line at its first occurrence, where that is known."""
        return source_of(self.locations[0]) if self.locations else None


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

    def withdraw(self, follows: Callable[[Finding], bool]) -> None:
        """Drop those that have turned out only to follow from another."""
        self._by_cause = {key: each for key, each in self._by_cause.items() if not follows(each)}

    def add(
        self,
        rule: Rule,
        call: Call | None,
        message: str,
        *evidence: Evidence,
        cause: Hashable = None,
        severity: Severity | None = None,
        blame: Blame | None = None,
        objects: Iterable[object] = (),
        within: Stack | None = None,
        span: Span | None = None,
    ) -> Finding:
        """Record that `call` broke `rule`. It is about `objects`, and about the call's subject.

        Repeats with the same rule, function, test and `cause` only raise the count.
        """
        severity = severity or rule.severity
        calls = [call] if call else []
        calls += (each.call for each in evidence if isinstance(each, Side))
        test = next((each.test for each in calls if each.test), None)
        key: Hashable = (rule.id, severity, call and call.function, test, cause)
        if self.tell_apart is not None:
            site = key, (place := call and call.location)
            if site not in self._sorts:
                self._sorts[site] = self.tell_apart(rule.id, message, str(place or ""))
            key = key, self._sorts[site]
        finding = self._by_cause.get(key)
        if finding is None:
            culprit = blame or _blame_of(rule, calls)
            names = _names_of((*objects, call and call.subject))
            finding = Finding(rule.id, severity, message, evidence, self._now_ns(), culprit, names)
            finding.span, finding.blame_is_judged = span, blame is not None
            finding.test, finding.within = test, within or (call.within if call else None)
            self._by_cause[key] = finding
        finding.count += 1
        locations = finding.locations
        if call and len(locations) < MAX_LOCATIONS and call.location not in locations:
            locations.append(call.location)
        if finding.count == 1 and self.on_new is not None:
            self.on_new()
        return finding


def _blame_of(rule: Rule, calls: Iterable[Call]) -> Blame:
    own = [call.is_the_programs_own for call in calls]
    if not any(own):
        return rule.blame
    # Where the program works beside an adapter, either may be the one that missed the other.
    return "program" if all(own) else "unknown"


def _names_of(things: Iterable[object]) -> tuple[str, ...]:
    # A call's first argument may be a number, or a summary of a list.
    named = (thing for thing in things if not isinstance(thing, int | str | list | tuple | None))
    return tuple(dict.fromkeys(map(str, named)))
