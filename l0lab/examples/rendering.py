"""A rule's examples, for a terminal and for a page."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath

import click

from l0lab.examples.example import SIDES, Example, Line, Listing, Side
from l0lab.examples.loading import examples_of
from l0lab.reports.text import wrap

_COLOURS = {"wrong": "red", "right": "green", None: None}
_LANGUAGES = {".py": "python", ".cpp": "cpp", ".c": "c", ".toml": "toml"}


def examples_as_text(rule: str) -> str:
    """Return each form whole and not indented, so that it can be copied."""
    return "\n\n".join(block for example in examples_of(rule) for block in _text_blocks(example))


def examples_as_markdown(rule: str) -> str:
    """Return both forms in one, as a diff where they differ. It has no heading."""
    return "\n\n".join(block for example in examples_of(rule) for block in _page_blocks(example))


def _text_blocks(example: Example) -> Iterator[str]:
    for side in SIDES:
        label = f"{side.title()}:"
        sentences = wrap(f"{label} {_sentences(example, side)}", "", "  ").removeprefix(label)
        yield click.style(label, fg=_COLOURS[side], bold=True) + sentences
        for file in example.files:
            if file.differs or side == "wrong":
                yield _coloured([Line(f"==> {file.name} <=="), *file.commented(side)])
        if commands := example.commands.lines_of(side):
            yield _coloured(line.indented("$ ") for line in commands)
    if example.note:
        yield wrap(example.note)


def _page_blocks(example: Example) -> Iterator[str]:
    yield "\n".join(f"- **{side.title()}:** {_sentences(example, side, '`')}" for side in SIDES)
    for file in example.files:
        # With one file, the command gives its name.
        if len(example.files) > 1:
            yield f"`{file.name}`:"
        yield _fenced(file)
    if example.commands.lines:
        yield _fenced(example.commands)
    if example.note:
        yield example.note


def _sentences(example: Example, side: Side, quote: str = "") -> str:
    if side == "right":
        return example.right
    others = ", ".join(f"{quote}{rule}{quote}" for rule in example.also)
    return example.wrong + f" This also draws {others}." * bool(others)


def _coloured(lines: Iterable[Line]) -> str:
    return "\n".join(
        click.style(line.text, fg=_COLOURS[line.side]) if line.side else line.text for line in lines
    )


def _fenced(listing: Listing) -> str:
    if listing.differs:
        language, lines = "diff", [line.marked for line in listing.lines]
    else:
        language = _LANGUAGES.get(PurePath(listing.name).suffix, "")
        lines = [line.text for line in listing.lines]
    return "\n".join([f"```{language}", *lines, "```"])
