"""A finding as every output gets it: text, JSON, the timeline and pytest are rendered from this."""

from typing import Any

from attrs import asdict, field, frozen

from l0sim import Blame, Finding, Frame, Location, Place, Rule, Side, Span, Stack, Touch, source_of


@frozen
class ReportedSide:
    """Another call that has a part in a finding."""

    role: str
    call: str
    place: str
    source: Location | None
    stack: list[Frame]
    adapter_source: Location | None = None
    access: Touch | None = None

    @classmethod
    def of(cls, side: Side) -> "ReportedSide":
        call, place = side.call, side.call.location
        within = side.within or call.within or place
        frames, in_adapter = _frames_at(within), _adapters_line(within)
        source = _own_line(place)
        return cls(side.role, str(call), str(place), source, frames, in_adapter, side.touch)

    def as_data(self) -> dict[str, Any]:
        return {
            "role": self.role,
            "call": self.call,
            "place": self.place,
            "source": _line_as_data(self.source),
            "stack": [_frame_as_data(frame) for frame in self.stack],
            "adapter_source": _line_as_data(self.adapter_source),
            "access": self.access and _access_as_data(self.access),
        }


@frozen(kw_only=True)
class KnownBug:
    """What the catalogue has on the bug behind a finding."""

    title: str
    link: str | None
    releases: str | None
    """None if it was gone before the first that l0sim knows."""
    fixed_in: str | None
    workarounds: list[str]
    confirmed: bool
    """Whether the model draws the finding with the bug, and not without. Else it is a guess."""

    def as_data(self) -> dict[str, Any]:
        return asdict(self)


@frozen(kw_only=True)
class ReportedFinding:
    """A finding that refers to no live object. The fields are the keys of its JSON."""

    rule: str
    severity: str
    message: str
    details: list[str] = field(factory=list)
    """The evidence as sentences, one for each side among them."""
    at_ns: int
    locations: list[str] = field(factory=list)
    count: int = 1
    reason: str | None = None
    """Why it is suppressed."""
    releases: list[str] = field(factory=list)
    """The presets that draw it, where a replay tried several and the plain adapter does not."""
    source: Location | None = None
    """The user's own line at its first occurrence. Its file keeps the whole path, unlike JSON's."""
    blame: Blame = "unknown"
    objects: list[str] = field(factory=list)
    sides: list[ReportedSide] = field(factory=list)
    stack: list[Frame] = field(factory=list)
    """The native frames under its first occurrence, innermost first."""
    adapter_source: Location | None = None
    """The innermost line of the adapter's C++ among those."""
    test: str | None = None
    bytes: Span | None = None
    entry: str | None = None
    """The catalogue's name for its cause, which `known` tells of."""
    known: KnownBug | None = None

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
            count=found.count,
            source=_own_line(first),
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
            source=_own_line(place),
            blame=rule.blame,
        )

    def as_data(self) -> dict[str, Any]:
        return asdict(self, recurse=False) | {
            "source": _line_as_data(self.source),
            "adapter_source": _line_as_data(self.adapter_source),
            "sides": [side.as_data() for side in self.sides],
            "known": self.known and self.known.as_data(),
            "bytes": self.bytes and self.bytes._asdict(),
            "stack": [_frame_as_data(frame) for frame in self.stack],
        }


def _own_line(place: Place | None) -> Location | None:
    source = None if place is None else source_of(place)
    # A place with no line is a mere label, such as "native code".
    return source if source and source.line else None


def _frames_at(place: Place | None) -> list[Frame]:
    return place.frames if isinstance(place, Stack) else []


def _adapters_line(place: Place | None) -> Location | None:
    return place.adapter_source if isinstance(place, Stack) else None


def _line_as_data(line: Location | None) -> dict[str, Any] | None:
    return None if line is None else {"file": line.short_file, "line": line.line}


def _access_as_data(access: Touch) -> dict[str, Any]:
    data = access._asdict()
    data["source"] = _line_as_data(data.pop("line"))
    return data


def _frame_as_data(frame: Frame) -> dict[str, Any]:
    return frame._asdict() | {"source": _line_as_data(frame.source)}
