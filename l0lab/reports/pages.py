"""Tables and marked blocks in the manual, which the code and the benchmarks rewrite."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from l0lab.reports.files import write_text


def markdown(rows: Sequence[Sequence[str]], aligns: str = "") -> str:
    """Return a table under its first row. `aligns` has a `<` or `>` for each column."""
    rule = ["---" if align == "<" else "---:" for align in aligns or "<".ljust(len(rows[0]), ">")]
    lines = ([cell.replace("|", r"\|") for cell in row] for row in [rows[0], rule, *rows[1:]])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def with_blocks(text: str, tag: str, block: Callable[[str], str]) -> str:
    """Put `block(NAME)` between each `<!-- TAG: NAME -->` and its `<!-- /TAG -->`."""
    return re.sub(
        rf"(<!-- {tag}: (\w+) -->\n).*?(<!-- /{tag} -->)",
        lambda found: f"{found[1]}{block(found[2])}\n{found[3]}",
        text,
        flags=re.DOTALL,
    )


def rewrite_blocks(page: Path, tag: str, blocks: Mapping[str, str]) -> None:
    write_text(str(page), with_blocks(page.read_text("utf-8"), tag, blocks.__getitem__))
