"""Findings that a project already knows of. docs/rules.md describes the file."""

import os
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve, fields_dict, frozen

from l0lab.running.rulebook import all_rules
from l0sim import InputError

if TYPE_CHECKING:
    from l0lab.running.result import ReportedFinding, Run

_MAX_BYTES = 2**20
_PLAIN_BRACKETS = str.maketrans({"[": "[[]"})


@frozen
class Suppression:
    rule: str
    reason: str
    message: str = "*"
    location: str = "*"

    def __str__(self) -> str:
        globs = (("message", self.message), ("location", self.location))
        return " ".join([self.rule, *(f"{key}={glob!r}" for key, glob in globs if glob != "*")])

    def covers(self, finding: "ReportedFinding") -> bool:
        """A finding stands for all its lines, so one known line must not hide the others."""
        return (
            finding.rule == self.rule
            and _matches(finding.message, self.message)
            and all(_matches(place, self.location) for place in finding.locations or [""])
        )


@frozen
class Suppressions:
    path: str
    entries: tuple[Suppression, ...]


def _matches(text: str, glob: str) -> bool:
    # Brackets are in every object's name, as in list[0].
    return fnmatchcase(text, glob.translate(_PLAIN_BRACKETS))


def suppress(run: "Run", known: Suppressions) -> "Run":
    """Return `run` with the known findings set aside, and the entries that matched none."""
    findings, suppressed, used = [], [], set()
    for finding in run.findings:
        if entries := [entry for entry in known.entries if entry.covers(finding)]:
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
    try:
        with Path(path).open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise ValueError("it is larger than the limit of 1 MiB")
        return Suppressions(path, _parse(tomllib.loads(data.decode("utf-8-sig"))))
    except OSError as error:
        raise InputError(f"cannot read the suppression file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        problem = "it is not UTF-8 text; save it as UTF-8"
    except RecursionError:
        problem = "it nests too deeply; a list of [[suppress]] tables suffices"
    except ValueError as error:
        problem = str(error)
    raise InputError(f"suppression file {path}: {problem}")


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
    if not any(_matches(rule, entry["rule"]) for rule in all_rules()):
        raise InputError.unknown(f"rule in entry {number}:", entry["rule"], all_rules())
    return Suppression(**entry)
