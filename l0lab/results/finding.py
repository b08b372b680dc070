"""A finding as every output gets it: text, JSON, the timeline and pytest are rendered from this."""

from typing import Any

from attrs import asdict, field, frozen

from l0sim import Blame, Finding, Frame, Location, Place, Rule, Side, Span, Stack, Touch, source_of


@frozen
class ReportedSide:
    """Another call that has a part in a finding."""

    role: str
    """Such as `appended`, or `first` and `second` in a race."""
    call: str
    """Its function and subject."""
    place: str
    """Where it was made, as text."""
    source: Location | None
    """That place as `file` and `line`, or null."""
    stack: list[Frame]
    """Its native frames."""
    adapter_source: Location | None = None
    """The adapter's own line among those, or null."""
    access: Touch | None = None
    """If it touched memory: `kind`, `writes`, `atomic`, `kernel`, and the `source` inside that."""

    @classmethod
    def of(cls, side: Side) -> "ReportedSide":
        call, place = side.call, side.call.location
        within = side.within or call.within or place
        frames, in_adapter = _frames_at(within), _adapters_line(within)
        source = own_line(place)
        return cls(side.role, str(call), str(place), source, frames, in_adapter, side.touch)

    def as_data(self) -> dict[str, Any]:
        return {
            "role": self.role,
            "call": self.call,
            "place": self.place,
            "source": line_as_data(self.source),
            "stack": [_frame_as_data(frame) for frame in self.stack],
            "adapter_source": line_as_data(self.adapter_source),
            "access": self.access and _access_as_data(self.access),
        }


@frozen(kw_only=True)
class KnownBug:
    """What the catalogue has on the bug behind a finding."""

    title: str
    """What goes wrong."""
    link: str | None
    """Upstream's issue or fix, if there is one."""
    releases: str | None
    """Those that have it, or null if it was gone before the first that l0sim knows."""
    fixed_in: str | None
    """The first release without it, if there is one."""
    workarounds: list[str]
    """Variables with which it does not show."""
    confirmed: bool
    """Whether the model draws the finding with the bug, and not without. Else it is a guess."""

    def as_data(self) -> dict[str, Any]:
        return asdict(self)


@frozen(kw_only=True)
class ReportedFinding:
    """A finding that refers to no live object. The fields are the keys of its JSON."""

    rule: str
    """The id of the rule that was broken."""
    severity: str
    """`error` or `warning`."""
    message: str
    """What broke it."""
    details: list[str] = field(factory=list)
    """The evidence as sentences, one for each side among them."""
    at_ns: int
    """The simulated time of its first occurrence."""
    locations: list[str] = field(factory=list)
    """The first ten places where it happened, as text."""
    paths: list[list[str]] = field(factory=list)
    """Each way by which a native program came to those: its own lines, innermost first."""
    count: int = 1
    """How often it happened."""
    reason: str | None = None
    """Why it is suppressed."""
    releases: list[str] = field(factory=list)
    """The presets that draw it, where a replay tried several and the plain adapter does not."""
    source: Location | None = None
    """The user's own line at its first occurrence, as `file` and `line`. It is null with no debug
    information. In JSON, an absolute path is cut to the file's name.
    """
    blame: Blame = "unknown"
    """Whose fault it is: `program`, `runtime`, `adapter` or `unknown`."""
    objects: list[str] = field(factory=list)
    """The names of those that it is about, such as `queue[0]`."""
    sides: list[ReportedSide] = field(factory=list)
    """The other calls that have a part in it."""
    stack: list[Frame] = field(factory=list)
    """The native frames under its first occurrence, innermost first: `module`, `offset`,
    `function`, `source` and `is_users`.
    """
    adapter_source: Location | None = None
    """The innermost line of the adapter's C++ among those."""
    test: str | None = None
    """The test that caused it, in a native suite."""
    bytes: Span | None = None
    """Those that a race or a misused block is about: `memory`, `offset` and `size`."""
    entry: str | None = None
    """The catalogue's name for its cause, where that is known."""
    known: KnownBug | None = None
    """What the catalogue has on that entry."""

    @classmethod
    def of(cls, found: Finding, with_stack: bool = True) -> "ReportedFinding":
        first = next(iter(found.locations), None)
        # Where the adapter then called the driver tells nothing of the program's mistake.
        within = first if found.blame == "program" else found.within or first
        within = within if with_stack else None
        return cls(
            rule=found.rule,
            severity=found.severity,
            message=found.message,
            details=list(found.details),
            at_ns=found.at_ns,
            # Two stacks may lead to the same line.
            locations=list(dict.fromkeys(map(str, found.locations))),
            paths=[*map(list, dict.fromkeys(filter(None, map(_path_to, found.locations))))],
            count=found.count,
            source=own_line(first),
            blame=found.blame,
            objects=list(found.objects),
            sides=[ReportedSide.of(side) for side in found.sides],
            stack=_frames_at(within),
            adapter_source=_adapters_line(within),
            test=found.test,
            bytes=found.span,
        )

    @classmethod
    def after_the_run(
        cls, rule: Rule, at_ns: int, message: str, *details: str, place: Location | None = None
    ) -> "ReportedFinding":
        """Return one that no check could record, as the machine was gone by then."""
        return cls(
            rule=rule.id,
            severity=rule.severity,
            message=message,
            details=list(details),
            at_ns=at_ns,
            locations=[str(place)] if place else [],
            source=own_line(place),
            blame=rule.blame,
        )

    def as_data(self) -> dict[str, Any]:
        return asdict(self, recurse=False) | {
            "source": line_as_data(self.source),
            "adapter_source": line_as_data(self.adapter_source),
            "sides": [side.as_data() for side in self.sides],
            "known": self.known and self.known.as_data(),
            "bytes": self.bytes and self.bytes._asdict(),
            "stack": [_frame_as_data(frame) for frame in self.stack],
        }


def own_line(place: Place | None) -> Location | None:
    source = None if place is None else source_of(place)
    # A place with no line is a mere label, such as "native code".
    return source if source and source.line else None


def _path_to(place: Place) -> tuple[str, ...]:
    if not isinstance(place, Stack):
        return ()
    lines = (str(frame.source) for frame in place.frames if frame.is_users and frame.source)
    # A lambda or a recursion is at one line several times.
    return tuple(dict.fromkeys([str(place), *lines]))


def _frames_at(place: Place | None) -> list[Frame]:
    return place.frames if isinstance(place, Stack) else []


def _adapters_line(place: Place | None) -> Location | None:
    return place.adapter_source if isinstance(place, Stack) else None


def line_as_data(line: Location | None) -> dict[str, Any] | None:
    return None if line is None else {"file": line.short_file, "line": line.line}


def _access_as_data(access: Touch) -> dict[str, Any]:
    data = access._asdict()
    data["source"] = line_as_data(data.pop("line"))
    return data


def _frame_as_data(frame: Frame) -> dict[str, Any]:
    return frame._asdict() | {"source": line_as_data(frame.source)}
