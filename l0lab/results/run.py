"""The result of a run."""

from collections.abc import Iterable
from typing import Any

from attrs import asdict, define, field
from attrs.filters import exclude

from l0lab.results.coverage import Coverage
from l0lab.results.finding import ReportedFinding
from l0lab.results.live import Series

FORMAT = 1
"""The version of every JSON report."""
NOT_REPORTED = "coverage", "choices", "queue_flags", "unwritten"


@define(kw_only=True)
class Run:
    """What one run found and counted. The fields are the keys of its JSON report."""

    adapter: str
    """The adapter that it ran on."""
    releases: list[str] = field(factory=list)
    """The presets that a replay tried, as they can have written its log."""
    defects: list[str]
    """Those that were put into it."""
    env: dict[str, str]
    """The variables. Only the runtime's own have their values, unless a name sounds secret."""
    device: str
    """The device profile."""
    schedule: str
    """The schedule."""
    pool: str | None
    """The pooling strategy, if one was chosen."""
    checks: bool = True
    """False with `--no-checks`."""
    faults: list[str] = field(factory=list)
    """Those that were to be injected."""
    faults_unreached: list[str] = field(factory=list)
    """Those of them that never happened, which makes the run inconclusive."""
    fault_points: dict[str, int] = field(factory=dict)
    """For each kind of fault, the highest N that this run reached."""
    findings: list[ReportedFinding]
    """Repeats of one cause are one finding, with a count."""
    coverage: Coverage = field(factory=Coverage)
    """The report has it as `checked` and `not_checked`."""
    inconclusive: list[str] = field(factory=list)
    """Why the lack of an error would mean little. A run with such a reason is never clean."""
    suppressed: list[ReportedFinding] = field(factory=list)
    """The findings that a suppression or a baseline has set aside."""
    unused_suppressions: list[str] = field(factory=list)
    """Those that matched nothing."""
    tests: dict[str, bool | None] = field(factory=dict)
    """Those of a native suite, each with whether it passed by its own account, if that is known."""
    notes: list[str] = field(factory=list)
    """What the scenario had to say, or what a replay assumed."""
    ze_calls: dict[str, int]
    """Counts of driver calls by real function name, teardown included."""
    ur_calls: dict[str, int]
    """Counts of UR calls, in the same form."""
    not_modelled: dict[str, int] = field(factory=dict)
    """The calls that were counted but not carried out."""
    peak_live: dict[str, int]
    """The most driver objects alive at once, by kind: `event`, `event_pool` and so on."""
    live: list[Series] = field(factory=list, repr=False)
    """Objects and bytes over time: the program's, and then the driver's."""
    simulated_ns: int
    """The clock at the end."""
    choices: bytes = field(default=b"", repr=False)
    """What the schedule recorded, for a search. It is no part of the report."""
    queue_flags: int = field(default=0, repr=False)
    """Those of all its queues, for a guess at a known bug. They are no part of the report."""
    unwritten: list[str] = field(factory=list, repr=False)
    """What went wrong with its output files. That is no part of the report either."""

    @property
    def checked(self) -> list[str]:
        """What the run checked."""
        return self.coverage.checked

    @property
    def not_checked(self) -> list[str]:
        """What it did not, so that its verdict says nothing of it."""
        return self.coverage.not_checked

    @property
    def errors(self) -> list[ReportedFinding]:
        """The findings that make the exit status 1."""
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def verdict(self) -> str:
        """The first that holds of `errors`, `inconclusive`, `warnings` and `clean`."""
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
        return {
            "format": FORMAT,
            "verdict": self.verdict,
            **asdict(self, recurse=False, filter=exclude(*NOT_REPORTED)),
            "findings": [finding.as_data() for finding in self.findings],
            "suppressed": [finding.as_data() for finding in self.suppressed],
            "live": [series.as_data() for series in self.live],
            "checked": self.checked,
            "not_checked": self.not_checked,
        }
