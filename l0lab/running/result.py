"""The result of a run."""

from collections.abc import Mapping
from typing import Any

from attrs import asdict, define, field, frozen

from l0lab.running.setup import Setup
from l0sim import Finding, Machine

FORMAT = 1
"""The version of every JSON report."""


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

    @classmethod
    def of(cls, found: Finding) -> "ReportedFinding":
        places = [str(location) for location in found.locations]
        details = list(found.details)
        return cls(
            found.rule, found.severity, found.message, details, found.at_ns, places, found.count
        )


@define(kw_only=True)
class Run:
    """What one run found and counted. The fields are the keys of its JSON report."""

    adapter: str
    defects: list[str]
    env: dict[str, str]
    device: str
    schedule: str
    pool: str | None
    findings: list[ReportedFinding]
    notes: list[str] = field(factory=list)
    """What the scenario had to say, or what a replay assumed."""
    ze_calls: dict[str, int]
    ur_calls: dict[str, int]
    not_modelled: dict[str, int] = field(factory=dict)
    """The calls that were counted but not carried out."""
    peak_live: dict[str, int]
    simulated_ns: int

    @classmethod
    def of(cls, machine: Machine, setup: Setup, adapter: str, ur_calls: Mapping[str, int]) -> "Run":
        return cls(
            adapter=adapter,
            defects=list(setup.defects),
            env=dict(setup.env),
            device=setup.device or "pvc",
            schedule=setup.schedule or "timed",
            pool=setup.pool_name,
            findings=[ReportedFinding.of(finding) for finding in machine.findings],
            ze_calls=dict(sorted(machine.ze.calls.items())),
            ur_calls=dict(sorted(ur_calls.items())),
            peak_live=machine.peak_live,
            simulated_ns=machine.scheduler.now_ns,
        )

    @property
    def errors(self) -> list[ReportedFinding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def as_data(self) -> dict[str, Any]:
        """Return the JSON report."""
        return {"format": FORMAT, **asdict(self)}
