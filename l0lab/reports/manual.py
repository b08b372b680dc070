"""The parts of docs/ that come from the code. `python -m l0lab.reports.manual` rewrites them."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from l0lab.catalogue import entries
from l0lab.reports.files import write_text
from l0lab.running.rulebook import all_rules, limit_of

DOCS = Path(__file__).parents[2] / "docs"
_BLOCK = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in escaped)


def _rules() -> str:
    rows = ((f"`{r.id}`", r.severity, r.summary, limit_of(r)) for r in all_rules().values())
    return _table(("Rule", "Severity", "What it demands", "Limits"), rows)


def _catalogue() -> str:
    rows = []
    for entry in entries().values():
        marks = {"an expectation": entry.needs_expectation, "timing": entry.timing_dependent}
        relies_on = " and ".join(mark for mark, applies in marks.items() if applies)
        rows.append((f"`{entry.name}`", entry.adapter, entry.title, entry.releases, relies_on))
    return _table(("Entry", "Adapter", "What goes wrong", "Releases", "Relies on"), rows)


_BLOCKS: dict[str, Callable[[], str]] = {"catalogue": _catalogue, "rules": _rules}


def refreshed(page: str) -> str:
    """Return `page` with fresh text between each `<!-- generated: NAME -->` and `<!-- end -->`."""
    return _BLOCK.sub(lambda block: f"{block[1]}{_BLOCKS[block[2]]()}{block[3]}", page)


def main() -> None:
    for path in sorted(DOCS.glob("*.md")):
        page = path.read_text("utf-8")
        if (fresh := refreshed(page)) != page:
            write_text(str(path), fresh)
            print(f"rewrote docs/{path.name}")


if __name__ == "__main__":
    main()
