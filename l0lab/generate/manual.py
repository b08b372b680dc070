"""The parts of docs/ that come from the code."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from adapter import Ur
from l0lab.catalogue import entries
from l0lab.catalogue.known import spelt
from l0lab.catalogue.observations import observations
from l0lab.catalogue.risk import Harm, Reach
from l0lab.reports.pages import markdown, with_blocks
from l0lab.running.rulebook import all_rules
from l0sim import Driver

DOCS = Path(__file__).parents[2] / "docs"


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return markdown([heading, *rows], "<" * len(heading))


def _rules() -> str:
    rows = ((f"`{r.id}`", r.severity, r.summary, r.limit) for r in all_rules().values())
    return _table(("Rule", "Severity", "What it demands", "Limits"), rows)


def _catalogue() -> str:
    rows = []
    for entry in entries().values():
        marks = {"an expectation": entry.needs_expectation, "timing": entry.timing_dependent}
        relies_on = " and ".join(mark for mark, applies in marks.items() if applies)
        rows.append((f"`{entry.name}`", entry.adapter, entry.title, entry.releases, relies_on))
    return _table(("Entry", "Adapter", "What goes wrong", "Releases", "Relies on"), rows)


def _unfixed() -> str:
    rows = []
    for entry in entries().values():
        if risk := entry.risk:
            seen = observations()[entry.name]
            needs = "".join(f", and `{name}={value}`" for name, value in seen.variables.items())
            avoided = f"`{spelt(seen.workarounds[0])}`" if seen.workarounds else ""
            row = risk.reach.value, risk.takes + needs, risk.harm.value, avoided
            rows.append((list(Reach).index(risk.reach), f"`{entry.name}`", *row))
    heading = "Entry", "Reach", "What it takes", "Harm", "A workaround"
    return _table(heading, (row[1:] for row in sorted(rows)))


def _risks() -> str:
    counts = Counter((e.risk.harm, e.risk.reach) for e in entries().values() if e.risk)
    rows = [(harm.value, *(str(counts[harm, reach] or "") for reach in Reach)) for harm in Harm]
    rows.append(("all", *(str(sum(counts[harm, reach] for harm in Harm)) for reach in Reach)))
    return markdown([("Harm", *(reach.value for reach in Reach)), *rows], "<" + ">" * len(Reach))


def _methods(api: type) -> str:
    """List an API's methods, with their positional parameters, under the file of each group."""
    groups: dict[str, list[str]] = {}
    for name, method in inspect.getmembers(api, lambda member: hasattr(member, "__wrapped__")):
        given = list(inspect.signature(method).parameters.values())[1:]
        positional = [
            p.name + "=" * (p.default is not p.empty)
            for p in given
            if p.kind is p.POSITIONAL_OR_KEYWORD
        ]
        group = method.__module__.rpartition(".")[2].replace("_", " ")
        groups.setdefault(group, []).append(f"`{name}({', '.join(positional)})`")
    return _table(
        ("Group", "Methods"), ((group, ", ".join(groups[group])) for group in sorted(groups))
    )


_BLOCKS: dict[str, Callable[[], str]] = {
    "catalogue": _catalogue,
    "unfixed": _unfixed,
    "risks": _risks,
    "rules": _rules,
    "ur": lambda: _methods(Ur),
    "ze": lambda: _methods(Driver),
}


def refreshed(page: str) -> str:
    return with_blocks(page, "generated", lambda name: _BLOCKS[name]())
