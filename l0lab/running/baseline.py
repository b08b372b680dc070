"""An earlier report, whose findings do not fail a later run."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import evolve, frozen

from l0lab.reports.stored import read_report
from l0lab.results.finding import ReportedFinding
from l0lab.results.identity import Identity, file_of
from l0lab.results.run import Run
from l0sim import MAX_LOCATIONS, InputError, LogLine

_MAX_MIB = 256
_SHAPE = "a report from --json of run, replay, exec or explore"
_LEAKED = re.compile(r"(?:(?:host|shared|device_mem)\S*|(\w+)\S*), made by (\w+)\(.*\), was never")


@frozen
class _Known:
    locations: tuple[str, ...]
    count: int
    by_path: tuple[str, ...]
    """The place at the end of each path, if the report has those."""


@frozen(eq=False)
class Baseline:
    path: str
    findings: Mapping[Identity, Sequence[_Known]]

    def set_aside(self, run: Run) -> Run:
        """Return `run` with the findings that the baseline has among those that are suppressed.

        Each place of the baseline excuses one place in the same file, so that a known fault does
        not hide its like in a new line, or in a known one that has a new caller.
        """
        alike: defaultdict[Identity, list[int]] = defaultdict(list)
        for index, found in enumerate(run.findings):
            alike[_identity(found.rule, found.severity, found.test, found.message)].append(index)
        known = {
            index
            for identity, indices in alike.items()
            for index in _excused(self.findings.get(identity, ()), indices, run.findings)
        }
        reason = f"It is in the baseline {self.path}."
        return evolve(
            run,
            findings=[each for n, each in enumerate(run.findings) if n not in known],
            suppressed=run.suppressed
            + [evolve(run.findings[n], reason=reason) for n in sorted(known)],
        )


def _identity(rule: str, severity: str, test: str | None, message: str) -> Identity:
    """An older report has one leak for each function and kind, in the words of the first."""
    return Identity.of(rule, severity, test, _LEAKED.sub(r"\1 \2", message))


def _excused(
    known: Sequence[_Known], indices: list[int], findings: Sequence[ReportedFinding]
) -> Iterator[int]:
    places = {place for each in known for place in each.locations}
    by_path = all(each.by_path for each in known)
    files = Counter(file for k in known for file in _files(k.by_path if by_path else k.locations))
    most = max((each.count for each in known), default=0)
    # Such a leak listed only the first of its lines, and each is now a finding.
    unlisted = sum(k.count - MAX_LOCATIONS for k in known if len(k.locations) == MAX_LOCATIONS)
    # One that has not moved has the first claim.
    for index in sorted(indices, key=lambda n: not places.issuperset(findings[n].locations)):
        found = findings[index]
        own = Counter(_files((_ends(found.paths) if by_path else ()) or found.locations))
        # Each turn of a loop is a new line of a log.
        if known and isinstance(found.source, LogLine):
            yield index
        # A finding lists only its first places, and then only its count tells of a new one.
        elif own <= files and (len(found.locations) < MAX_LOCATIONS or found.count <= most):
            files -= own
            yield index
        elif found.rule.endswith("-LEAK") and found.count <= unlisted:
            unlisted -= found.count
            yield index


def _ends(paths: Sequence[Sequence[str]]) -> tuple[str, ...]:
    return tuple(path[0] for path in paths)


def _files(locations: Sequence[str]) -> list[str]:
    return [os.path.basename(file_of(place)) for place in locations] or [""]


def load_baseline(path: str | os.PathLike[str]) -> Baseline:
    """Read a JSON report. Raises `InputError`."""
    path = os.fspath(path)
    report = read_report(path, "baseline", _MAX_MIB, _SHAPE)
    # A search that found nothing has no run.
    run = (report["failure"] or {"findings": []}) if "failure" in report else report
    listed = [run.get("findings"), run.get("suppressed", [])] if isinstance(run, dict) else [None]
    if not all(isinstance(each, list) for each in listed):
        raise InputError(f"the baseline {path} has no list of findings. Give {_SHAPE}")
    findings: defaultdict[Identity, list[_Known]] = defaultdict(list)
    for number, found in enumerate((each for one in listed for each in one or ()), 1):
        if not _is_a_finding(found):
            raise InputError(f"finding {number} of the baseline {path} is damaged. Give {_SHAPE}")
        identity = _identity(found["rule"], found["severity"], found.get("test"), found["message"])
        places, ends = tuple(found.get("locations", ())), _ends(found.get("paths", ()))
        findings[identity].append(_Known(places, found.get("count", 1), ends))
    return Baseline(path, dict(findings))


def _is_a_finding(found: Any) -> bool:
    return (
        isinstance(found, dict)
        and all(isinstance(found.get(key), str) for key in ("rule", "severity", "message"))
        and isinstance(found.get("test"), str | None)
        and isinstance(found.get("count", 1), int)
        and _are_places(found.get("locations", []))
        and isinstance(paths := found.get("paths", []), list)
        and all(path and _are_places(path) for path in paths)
    )


def _are_places(places: Any) -> bool:
    return isinstance(places, list) and all(isinstance(place, str) for place in places)
