"""A finding, as every report has it."""

from collections.abc import Callable

from attrs import field, frozen

from l0sim import Finding


@frozen
class ReportedFinding:
    """A finding that refers to no live object."""

    rule: str
    severity: str
    message: str
    details: list[str]
    at_ns: int
    locations: list[str]
    count: int
    reason: str | None = None
    """Why it is suppressed."""
    releases: list[str] = field(factory=list)
    """The presets that draw it, where a replay tried several and the plain adapter does not."""

    @classmethod
    def of(cls, found: Finding) -> "ReportedFinding":
        places = [str(location) for location in found.locations]
        details = list(found.details)
        return cls(
            found.rule, found.severity, found.message, details, found.at_ns, places, found.count
        )


Describe = Callable[[Finding], ReportedFinding]
