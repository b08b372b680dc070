"""The result of a run."""

from collections.abc import Mapping
from typing import Any

from attrs import asdict, define, field, frozen
from attrs.filters import exclude

from l0lab.running.setup import Setup
from l0lab.running.suppressions import suppress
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
    reason: str | None = None
    """Why it is suppressed."""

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
    checks: bool = True
    faults: list[str] = field(factory=list)
    faults_unreached: list[str] = field(factory=list)
    fault_points: dict[str, int] = field(factory=dict)
    """For each kind of fault, the highest N that this run reached."""
    findings: list[ReportedFinding]
    suppressed: list[ReportedFinding] = field(factory=list)
    unused_suppressions: list[str] = field(factory=list)
    notes: list[str] = field(factory=list)
    """What the scenario had to say, or what a replay assumed."""
    ze_calls: dict[str, int]
    ur_calls: dict[str, int]
    not_modelled: dict[str, int] = field(factory=dict)
    """The calls that were counted but not carried out."""
    peak_live: dict[str, int]
    simulated_ns: int
    choices: bytes = field(default=b"", repr=False)
    """What the schedule recorded, for a search. It is no part of the report."""

    @classmethod
    def of(cls, machine: Machine, setup: Setup, adapter: str, ur_calls: Mapping[str, int]) -> "Run":
        run = cls(
            adapter=adapter,
            defects=list(setup.defects),
            env=dict(setup.env),
            device=setup.device or "pvc",
            schedule=setup.schedule or "timed",
            pool=setup.pool_name,
            checks=setup.checks,
            faults=list(setup.faults),
            faults_unreached=machine.faults.unreached,
            fault_points=machine.faults.points,
            findings=[ReportedFinding.of(finding) for finding in machine.findings],
            ze_calls=dict(sorted(machine.ze.calls.items())),
            ur_calls=dict(sorted(ur_calls.items())),
            peak_live=machine.peak_live,
            simulated_ns=machine.scheduler.now_ns,
            choices=bytes(machine.scheduler.schedule.choices),
        )
        return suppress(run, setup.suppress) if setup.suppress else run

    @property
    def errors(self) -> list[ReportedFinding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def as_data(self) -> dict[str, Any]:
        """Return the JSON report."""
        return {"format": FORMAT, **asdict(self, filter=exclude("choices"))}
