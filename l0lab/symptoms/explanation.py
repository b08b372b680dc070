"""What `l0sim explain` says of a text."""

import html
import re
import shlex
from typing import Any

import click
from attrs import frozen

from adapter.intel.releases import RELEASES
from l0lab.catalogue.known import known_bug, workarounds_of
from l0lab.catalogue.observations import Kind
from l0lab.reports.text import describe_known, wrap
from l0lab.results.finding import KnownBug
from l0lab.results.run import FORMAT
from l0lab.symptoms.backtraces import read_backtraces
from l0lab.symptoms.debug_output import read_debug_output
from l0lab.symptoms.evidence import Evidence
from l0lab.symptoms.failures import read_aborts, read_error_codes
from l0lab.symptoms.leak_tables import read_leak_tables
from l0lab.symptoms.ranking import Fit, rank
from l0lab.symptoms.setting import read_setting

_MAX_CANDIDATES = 5
_COLOUR = re.compile(r"(?:\x1b|\^\[|␛|\\(?:e|033|x1b|u001b))\[[0-9;?]{0,40}[A-Za-z]")
_ENTITY = re.compile(r"&(?:gt|lt|amp|quot|nbsp);")
_READERS = read_aborts, read_error_codes, read_leak_tables, read_backtraces, read_debug_output
_NOTHING = (
    "It holds nothing that l0sim reads: no abort of the adapter's, backtrace through it, leak "
    "table, debug output or error code."
)


def read_evidence(text: str) -> Evidence:
    # UTF-16, as PowerShell saves it, reads as the same text with a zero after each letter.
    text = _COLOUR.sub("", text.replace("\0", "").replace("\xa0", " "))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\xa0", " "), text)
    text = re.sub(r"\r+\n?", "\n", text)
    evidence = Evidence()
    for read in _READERS:
        read(text, evidence)
    read_setting(text, evidence)
    return evidence


@frozen
class Explanation:
    evidence: Evidence
    candidates: list[Fit]
    path: str

    @classmethod
    def of(cls, text: str, path: str = "-") -> "Explanation":
        evidence = read_evidence(text)
        fits = [] if evidence.has_a_known_cause else rank(evidence)
        return cls(evidence, fits[:_MAX_CANDIDATES], path)

    @property
    def shows(self) -> list[str]:
        evidence = self.evidence
        if not evidence.remarks:
            return [_NOTHING]
        releases, origin = evidence.releases, []
        if not releases:
            origin = [f"It is older than {RELEASES[0]}, the first release that l0sim knows."]
        elif evidence.adapter or len(releases) < len(RELEASES):
            span = " to ".join(dict.fromkeys((releases[0], releases[-1])))
            of_release = f" of {span}" * (len(releases) < len(RELEASES))
            origin = [f"It comes from the {evidence.adapter or 'Level Zero'} adapter{of_release}."]
        return [*dict.fromkeys(evidence.remarks), *origin]

    @property
    def next_step(self) -> tuple[str, str]:
        """The command, and what it will tell."""
        evidence = self.evidence
        if evidence.is_a_log and self.path != "-":
            words = ["l0sim", "replay", self.path if self.path[0] != "-" else f"./{self.path}"]
            return shlex.join(words), "It makes the log's calls on each release that can have."
        setting = [f"{name}={value}" for name, value in evidence.variables.items()]
        device = ["--device", "bmg"] * (evidence.adapter == "v2")
        is_stuck = any(each.kind in (Kind.HANG, Kind.STOP) for each in evidence.symptoms)
        if is_stuck and (evidence.has_threads or any("lock" in s.marks for s in evidence.symptoms)):
            words, tells = ["explore"], "It needs no GPU, and tries many orders of the threads."
        else:
            words = ["exec", "--log", "app.log"]
            tells = "It needs no GPU, shows a fault at your own line, and confirms a known bug."
        if evidence.has_a_known_cause:
            tells = (
                "If that is clean, the program is not at fault. Update the loader and the driver."
            )
        return " ".join([*setting, "l0sim", *words, *device, "--", "./your_program"]), tells

    def as_data(self) -> dict[str, Any]:
        candidates = [
            {"entry": fit.entry.name, "why": fit.why, **self._known(fit).as_data()}
            for fit in self.candidates
        ]
        return {
            "format": FORMAT,
            "shows": self.shows,
            "candidates": candidates,
            "next": self.next_step[0],
        }

    def render(self) -> str:
        blocks = ["\n".join(wrap(each, "", "  ") for each in self.shows)]
        if self.candidates:
            blocks.append("These entries fit, the likeliest first. A text alone confirms none.")
        else:
            blocks.append("No entry of the catalogue fits.")
        for fit in self.candidates:
            lines = [f"why: {fit.why}"]
            lines += [f"it takes: {fit.entry.risk.takes}"] if fit.entry.risk else []
            lines += describe_known(self._known(fit))
            heading = f"{click.style(fit.entry.name, bold=True)}: {fit.entry.title}"
            blocks.append("\n".join([heading, *(wrap(line, "  ", "    ") for line in lines)]))
        command, tells = self.next_step
        return "\n\n".join([*blocks, f"next: {command}\n{wrap(tells, '  ')}"])

    def _known(self, fit: Fit) -> KnownBug:
        return known_bug(fit.entry, workarounds_of(fit.entry))
