"""Rewriting the figures in the manual, for the scripts in benchmarks/."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from l0lab.reports.files import write_text


def markdown(rows: Sequence[Sequence[str]], aligns: str = "") -> str:
    """Return a table under its first row. `aligns` has a `<` or `>` for each column."""
    rule = ["---" if align == "<" else "---:" for align in aligns or "<".ljust(len(rows[0]), ">")]
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rule, *rows[1:]])


def rewrite_blocks(page: Path, tag: str, blocks: Mapping[str, str]) -> None:
    """Replace what stands between `<!-- TAG: NAME -->` and `<!-- /TAG -->` by the block NAME."""
    text = re.sub(
        rf"(<!-- {tag}: (\w+) -->\n).*?(<!-- /{tag} -->)",
        lambda found: f"{found[1]}{blocks[found[2]]}\n{found[3]}",
        page.read_text("utf-8"),
        flags=re.DOTALL,
    )
    write_text(str(page), text)
