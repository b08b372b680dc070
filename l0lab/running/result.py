"""The result of a run."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from attrs import asdict, define, field, frozen
from attrs.filters import exclude

from l0lab.running.coverage import coverage_of
from l0lab.running.setup import Setup
from l0lab.running.suppressions import suppress
from l0sim import Finding, Machine

FORMAT = 1
"""The version of every JSON report."""
HIDDEN = "(hidden)"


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


@define(kw_only=True)
class Run:
    """What one run found and counted. The fields are the keys of its JSON report."""

    adapter: str
    releases: list[str] = field(factory=list)
    """The presets that a replay tried, as they can have written its log."""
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
    checked: list[str] = field(factory=list)
    not_checked: list[str] = field(factory=list)
    inconclusive: list[str] = field(factory=list)
    """Why the lack of an error would mean little. A run with such a reason is never clean."""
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
    unwritten: list[str] = field(factory=list, repr=False)
    """What went wrong with its output files. That is no part of the report either."""

    @classmethod
    def of(
        cls,
        machine: Machine,
        setup: Setup,
        adapter: str,
        ur_calls: Mapping[str, int],
        describe: Describe = ReportedFinding.of,
    ) -> "Run":
        run = cls(
            **coverage_of(machine, setup, bool(ur_calls))._asdict(),
            adapter=adapter,
            defects=list(setup.defects),
            env=dict.fromkeys(setup.env, HIDDEN) | setup.public_env,
            device=setup.device_name,
            schedule=setup.schedule or "timed",
            pool=setup.pool_name,
            checks=setup.checks,
            faults=list(setup.faults),
            faults_unreached=machine.faults.unreached,
            fault_points=machine.faults.points,
            findings=[describe(finding) for finding in machine.findings],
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

    @property
    def verdict(self) -> str:
        """One of `errors`, `inconclusive`, `warnings` and `clean`."""
        if self.errors:
            return "errors"
        return "inconclusive" if self.inconclusive else "warnings" if self.findings else "clean"

    def could_not_judge(self, *reasons: str) -> None:
        """Record what the program or its log withheld. Each reason is a note too."""
        self.inconclusive[:0] = reasons
        self.notes += reasons

    def absorb_suppressions(self, others: Iterable["Run"]) -> None:
        """Count a suppression as used if it was in any run of the same input."""
        for other in others:
            known = {(each.rule, *each.locations) for each in self.suppressed}
            self.suppressed += [s for s in other.suppressed if (s.rule, *s.locations) not in known]
            unused = set(other.unused_suppressions)
            self.unused_suppressions = [each for each in self.unused_suppressions if each in unused]

    def as_data(self) -> dict[str, Any]:
        """Return the JSON report."""
        fields = asdict(self, filter=exclude("choices", "unwritten"))
        return {"format": FORMAT, "verdict": self.verdict, **fields}
