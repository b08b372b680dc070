"""The entry that a finding looks like, by what the entry's triggers drew on Intel's binary."""

import re
from collections.abc import Mapping

from adapter import QueueFlag
from adapter.intel.releases import RELEASES
from l0lab.catalogue.entry import Entry
from l0lab.catalogue.observations import Kind, Symptom, observations
from l0lab.catalogue.risk import Reach
from l0lab.results.coverage import Omission
from l0lab.results.finding import ReportedFinding
from l0lab.results.run import Run
from l0lab.symptoms.evidence import Evidence, usual_name
from l0lab.symptoms.ranking import Fit, rank

THREADS = "run:threads"
"""The word for a run that had several."""

_FUNCTION = re.compile(r"\b(?:ur|ze)[A-Z]\w+")
_OBJECT = re.compile(r"\bze_[a-z_]+(?=\[)|(?<=driver )[a-z ]+(?=s keep growing)|event_pool")
_SAME_AS = {
    "PROGRAM-CRASHED": "UR-CRASH",
    "USM-FREE-IN-USE": "ZE-MEM-FREE-IN-USE",
    "USM-USE-AFTER-FREE": "ZE-MEM-ACCESS",
}
_CONDITIONS = "run:", "flag:DISCARD", "flag:PROFILING"
_LEAD = 4
_RARE = 2.5
"""The weight of what one entry in twelve does."""


def kind_of(rule: str) -> str:
    """A fault may have one rule in a scenario, and another in a program or inside a slab."""
    return _SAME_AS.get(rule, rule)


def symptom_of(finding: ReportedFinding) -> Symptom:
    functions = _FUNCTION.findall(finding.message)
    own = [usual_name(each) for each in functions if each.startswith("ur")][:1]
    about = {*_OBJECT.findall(finding.message), *(f for f in functions if f.startswith("ze"))}
    marks = (
        kind_of(finding.rule),
        *(f"in:{each}" for each in own),
        *(f"of:{each}" for each in about),
    )
    return Symptom(Kind.FINDING, frozenset(marks))


def words_of(run: Run) -> set[str]:
    evidence = Evidence()
    evidence.note_calls([*run.ur_calls, *run.ze_calls, "urContextCreate", "zeContextCreate"])
    has_devices = re.search(r",|:(?!1$)|1550$", run.device)
    has_threads = Omission.OTHER_INTERLEAVINGS in run.coverage.omissions
    conditions = ["run:several devices"] * bool(has_devices) + [THREADS] * has_threads
    flags = [f"flag:{flag.name}" for flag in QueueFlag if flag & run.queue_flags]
    return evidence.words.union(conditions, flags, ["flag:any"], ["failure:any"] * bool(run.faults))


def suspects(
    finding: ReportedFinding,
    run: Run,
    adapter: str | None,
    release: str | None,
    variables: Mapping[str, str],
) -> list[Fit]:
    """Return the entries that the run can have met and that drew a like finding, the best first."""
    evidence = Evidence(
        symptoms=[symptom_of(finding)],
        words=words_of(run),
        adapters={adapter} if adapter else set(),
        releases=[release] if release else list(RELEASES),
        variables=dict(variables),
    )
    return rank(evidence)


def guess(fits: list[Fit], run: Run, variables: Mapping[str, str]) -> Entry | None:
    """Return the best, if the run had all that it takes and no other comes close."""
    words = words_of(run)
    possible = [fit for fit in fits if _had_what_it_takes(fit.entry, run, words, variables)]
    if not possible or (possible[1:] and possible[0].score < possible[1].score + _LEAD):
        return None
    best = possible[0]
    own = {kind_of(rule) for case in best.entry.cases for rule in case.rules_on(run.adapter)}
    draws_its_rule = any(kind_of(error.rule) in own for error in run.errors)
    return best.entry if draws_its_rule and best.rarest_lack < _RARE else None


def _had_what_it_takes(
    entry: Entry, run: Run, words: set[str], variables: Mapping[str, str]
) -> bool:
    seen, reach = observations()[entry.name], entry.risk and entry.risk.reach
    if reach is Reach.FAILURE and not run.faults:
        return False
    if THREADS not in seen.words:
        if entry.timing_dependent and run.schedule == "timed":
            return False
        # A race of threads can look like nearly any bug, and is likelier than one that few meet.
        if THREADS in words and reach is Reach.DIRECT:
            return False
    conditions = {word for word in seen.words if word.startswith(_CONDITIONS)}
    return conditions <= words and seen.variables.items() <= variables.items()
