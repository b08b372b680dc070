"""Findings that a project already knows of."""

import os
from fnmatch import fnmatchcase

from attrs import evolve, fields_dict, frozen

from l0lab.results.run import Run
from l0lab.running.rulebook import all_rules
from l0sim import InputError, read_toml

_PLAIN_BRACKETS = str.maketrans({"[": "[[]"})


@frozen
class Suppression:
    """One `[[suppress]]` table. It is matched against each line of a finding.

    The lines that it leaves are a finding of their own, so a known line never hides a new one. In a
    glob, `*` is any text and `?` any character, and brackets stand for themselves.
    """

    rule: str
    """The rule's id. It is required."""
    reason: str
    """Why the finding is accepted. It is required, and the report repeats it."""
    message: str = "*"
    """A glob on the whole message."""
    location: str = "*"
    """A glob on `FILE:LINE`, as the report prints it."""

    def __str__(self) -> str:
        globs = (("message", self.message), ("location", self.location))
        return " ".join([self.rule, *(f"{key}={glob!r}" for key, glob in globs if glob != "*")])

    def covers(self, rule: str, message: str, place: str) -> bool:
        return (
            rule == self.rule and _matches(message, self.message) and _matches(place, self.location)
        )


@frozen
class Suppressions:
    path: str
    entries: tuple[Suppression, ...]

    def covering(self, rule: str, message: str, place: str) -> tuple[Suppression, ...]:
        """Return the entries for one line of a finding. Lines that differ in this never merge."""
        return tuple(entry for entry in self.entries if entry.covers(rule, message, place))


def _matches(text: str, glob: str) -> bool:
    # Brackets are in every object's name, as in list[0].
    return fnmatchcase(text, glob.translate(_PLAIN_BRACKETS))


def suppress(run: Run, known: Suppressions) -> Run:
    """Return `run` with the known findings set aside, and the entries that matched none."""
    findings, suppressed = [], []
    used: set[Suppression] = set()
    for finding in run.findings:
        place = next(iter(finding.locations), "")
        if entries := known.covering(finding.rule, finding.message, place):
            suppressed.append(evolve(finding, reason=entries[0].reason))
            used.update(entries)
        else:
            findings.append(finding)
    unused = [str(entry) for entry in known.entries if entry not in used]
    return evolve(
        run,
        findings=findings,
        suppressed=run.suppressed + suppressed,
        unused_suppressions=run.unused_suppressions + unused,
    )


def load_suppressions(path: str | os.PathLike[str]) -> Suppressions:
    """Read a suppression file. Raises `InputError`."""
    path = os.fspath(path)
    return Suppressions(path, read_toml(path, "suppression file", _parse))


def _parse(table: dict[str, object]) -> tuple[Suppression, ...]:
    version, entries = table.get("format"), table.get("suppress", [])
    if type(version) is not int or version != 1:
        found = "none" if version is None else repr(version)
        raise ValueError(f"this release reads only `format = 1`, found {found}")
    if unknown := table.keys() - {"format", "suppress"}:
        raise InputError.unknown("key", min(unknown), ("format", "suppress"))
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("each entry starts with [[suppress]]")
    return tuple(_entry(number, entry) for number, entry in enumerate(entries, 1))


def _entry(number: int, entry: dict[str, str]) -> Suppression:
    keys = fields_dict(Suppression)
    if unknown := entry.keys() - keys:
        raise InputError.unknown(f"key in entry {number}:", min(unknown), keys)
    for key in ("rule", "reason", *entry):
        if not isinstance(value := entry.get(key), str) or not value.strip():
            raise ValueError(f"entry {number} needs its `{key}` as text that is not empty")
    # A glob here matches no finding, but a stored file that has one must still open.
    if not any(_matches(rule, entry["rule"]) for rule in all_rules()):
        raise InputError.unknown(f"rule in entry {number}:", entry["rule"], all_rules())
    return Suppression(**entry)
