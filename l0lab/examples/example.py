"""What an example is: files and commands, each of which holds its wrong and its right form."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple, Self

from attrs import frozen

Side = Literal["wrong", "right"]
SIDES: tuple[Side, Side] = "wrong", "right"
Form = Literal["scenario", "sycl", "c", "log", "search", "words"]

_MARKS: dict[Side | None, str] = {"wrong": "- ", "right": "+ ", None: "  "}
_SIDE_OF = {mark: side for side, mark in _MARKS.items()} | {"": None}


class Line(NamedTuple):
    text: str
    side: Side | None = None
    """The one form that has it, unless both do."""

    @classmethod
    def parse(cls, marked: str) -> Self:
        if marked[:2] not in _SIDE_OF:
            raise ValueError(f"a line of an example starts with '- ', '+ ' or '  ': {marked!r}")
        return cls(marked[2:], _SIDE_OF[marked[:2]])

    @property
    def marked(self) -> str:
        return (_MARKS[self.side] + self.text).rstrip()

    def indented(self, indent: str) -> Self:
        return self._replace(text=self.text and indent + self.text)


def plain(texts: Iterable[str]) -> list[Line]:
    return [Line(text) for text in texts]


def paragraphs(*each: Sequence[Line]) -> list[Line]:
    """Return those that have lines, with a blank line between them."""
    return [line for lines in each if lines for line in (Line(""), *lines)][1:]


@frozen
class Listing:
    lines: tuple[Line, ...]
    name: str = ""
    """The file's, if these are no commands."""

    @property
    def differs(self) -> bool:
        return any(line.side for line in self.lines)

    @property
    def comment(self) -> str:
        return "//" if PurePath(self.name).suffix in (".c", ".cpp") else "#"

    def lines_of(self, side: Side) -> list[Line]:
        return [line for line in self.lines if line.side in (side, None)]

    def commented(self, side: Side) -> Iterator[Line]:
        """Yield one form, with a comment wherever it differs from the other."""
        gap_is_unmarked = all(line.side != "wrong" for line in self.lines)
        for line in self.lines:
            if line.side is None:
                yield line
            elif line.side == side:
                yield Line(f"{line.text}  {self.comment} {side}", side)
            elif side == "wrong" and gap_is_unmarked:
                gap_is_unmarked = False
                indent = line.text.removesuffix(line.text.lstrip())
                yield Line(f"{indent}{self.comment} wrong: something is missing here", side)


@frozen(kw_only=True)
class Example:
    rule: str
    form: Form
    """One of `words` has nothing to run."""
    wrong: str
    """The mistake, in a sentence."""
    right: str
    """The cure."""
    note: str = ""
    also: tuple[str, ...] = ()
    """The other rules that the wrong form draws."""
    files: tuple[Listing, ...] = ()
    commands: Listing = Listing(())
    """The last gives the report."""
