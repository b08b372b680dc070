"""Finds the calls in a log's lines, whatever else is printed around and inside them.

Up to 2025.0 a call is `---> urName(arguments) -> RESULT;`, written in two pieces that other
output can come between. Later it is a line `---> urName` and a line `<--- urName(...) -> RESULT;`.
`urtrace` writes no arrows, and with `--begin` it puts `begin(N) - ` and `end(N) - ` in their place.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from l0lab.replay.call import LoggedCall
from l0lab.replay.gaps import has_a_mark, is_a_mark
from l0sim import InputError, Location

MAX_NESTING = 64
_MAX_CALL_CHARS = 4 * 2**20
_MAX_OPEN_CALLS = 4096
_MAX_PREFIX_CHARS = 300

# `UR --->` and `ZE --->` lines are the adapter's own, and hold source text instead of values.
_MARK = re.compile(r"(--->|<---)(?<!UR ....)(?<!ZE ....) (ur[A-Z]\w{0,200})")
_LONE_BEGINNING = re.compile(r" *---> (ur[A-Z]\w{0,200})\s*")
_RETURN = re.compile(r"( *)<--- (ur[A-Z]\w{0,200})\((?=\.\w+ = |\) -> )")
_INTERNAL = re.compile(r"(?:UR|ZE) (?:--->|<---)")
_ARGUMENTS = re.compile(r"\((?=\.\w+ = |\) -> )")
# A result with nothing after it may have been cut short.
_END = re.compile(r"\) -> (UR_RESULT_SUCCESS|UR_RESULT_\w+(?=\W)|unknown enumerator)")
_URTRACE = re.compile(r"(begin\(\d+\) - )?\b(ur[A-Z]\w{0,200})\((?=\.\w+ = |\)(?:;| -> ))")
_NUMBER = re.compile(r"\d+")
_BRACKET = re.compile(r"[(){}]")


class OpenCall(NamedTuple):
    """A call that has begun and not returned."""

    function: str
    location: Location


class _Partial(NamedTuple):
    """A call whose arguments broke off, and what a CI or MPI put before them on their line."""

    call: OpenCall
    text: str
    prefix: str


class Style(Enum):
    """How the tracing layer writes a call, which tells its release."""

    ONE_LINE = auto()
    TWO_LINES = auto()


class Scanner:
    def __init__(self, known: Collection[str]) -> None:
        """`known` are the functions whose arguments matter."""
        self.open: list[OpenCall] = []
        self.overlapped = False
        """Whether calls began while others were open, as they do with several threads."""
        self.style: Style | None = None
        """That of the latest call."""
        self.gap: Location | None = None
        """The first mark for a stretch that was taken out, until the caller clears it."""
        self.saw_the_adapters_trace = False
        self._known = known
        self._prefix = ""
        self._began = 0
        self._partial: _Partial | None = None
        self._has_return_lines = False

    @property
    def ends_mid_call(self) -> bool:
        return bool(self.open or self._partial)

    def scan(self, line: str, location: Location) -> Iterable[LoggedCall]:
        """Return the calls that return on this line. Take them all before the next."""
        # Nearly every line of a recent log has one of these two shapes, and nothing else on it.
        if self._partial is None:
            if begun := _LONE_BEGINNING.fullmatch(line):
                self._begin(OpenCall(begun[1], location))
                return ()
            if (ended := _RETURN.match(line)) and "---" not in (rest := line[ended.end() :]):
                self._end(ended[2])
                prefix = ended[1].removesuffix("   ")
                call = self._arguments(OpenCall(ended[2], location), rest, prefix)
                return (call,) if call else ()
        return self._scan_any(line, location)

    def _scan_any(self, line: str, location: Location) -> Iterator[LoggedCall]:
        self.saw_the_adapters_trace |= "UR ---> " in line
        marks = list(_MARK.finditer(line))
        if not marks and (is_a_mark(line) or is_a_mark(_without(self._prefix, line))):
            self._note_gap(location)
            return
        if not marks and "---" not in line and (traced := _URTRACE.search(line)):
            yield from self._scan_urtrace(traced, location)
            return
        if self._partial or self.open:
            before = line[: marks[0].start()] if marks else line
            if call := self._continue(before, location):
                yield call
        for mark, following in zip(marks, [*marks[1:], None], strict=False):
            if self._partial:
                yield self._give_up_partial()
            rest = line[mark.end() : following and following.start()]
            if not _ARGUMENTS.match(rest):
                if (mark[1] == "<---" or rest.startswith("(")) and has_a_mark(rest):
                    self._note_gap(location)
                elif mark[1] == "--->" and not rest.startswith("("):
                    self._begin(OpenCall(self._name(mark[2], rest), location))
                continue
            if mark[1] == "<---":
                self._end(mark[2])
            else:
                self.overlapped |= bool(self.open)
                self.style, self._began = Style.ONE_LINE, 0
            prefix = line[: marks[0].start()].removesuffix("   ")
            if call := self._arguments(OpenCall(mark[2], location), rest[1:], prefix):
                yield call

    def _scan_urtrace(self, found: re.Match[str], location: Location) -> Iterator[LoggedCall]:
        line, opened = found.string, OpenCall(found[2], location)
        if found[1]:
            self._begin(opened)
        elif _END.search(rest := line[found.end() :]):
            self._end(opened.function)
            self.style = None
            if call := self._arguments(opened, rest, line[: found.start()].partition("end(")[0]):
                yield call

    def _note_gap(self, location: Location) -> None:
        self.gap = self.gap or location
        self.open.clear()
        self._partial = None

    def _name(self, word: str, rest: str) -> str:
        """Part a function's name from the output that ran into it."""
        if _INTERNAL.match(word[-2:] + rest):
            return word[:-2]
        if not rest.strip():
            return word
        return max((name for name in self._known if word.startswith(name)), key=len, default=word)

    def _begin(self, call: OpenCall) -> None:
        self.overlapped |= bool(self.open)
        self.open.append(call)
        if len(self.open) > _MAX_OPEN_CALLS:
            del self.open[0]

    def _end(self, function: str) -> None:
        self._has_return_lines = True
        self.style, self._began = Style.TWO_LINES, 0
        for index in reversed(range(len(self.open))):
            # The name on the opening line may have had other output run into it.
            if self.open[index].function.startswith(function):
                self._began = self.open.pop(index).location.line
                return

    def _continue(self, text: str, location: Location) -> LoggedCall | None:
        """Take the rest of a call that other output has split."""
        if self._partial is not None:
            if not _END.search(text):
                return None
            (call, start, prefix), self._partial = self._partial, None
            return self._arguments(call, start + _without(prefix, text), prefix)
        found = None if self._has_return_lines else _ARGUMENTS.search(text)
        if found is None or "<---" in (prefix := text[: found.start()]):
            return None
        if not (_END.search(text) or _INTERNAL.search(text, found.end())):
            return None
        if len({call.function for call in self.open}) > 1:
            names = " or ".join(sorted({call.function for call in self.open})[:3])
            raise InputError(
                f"{location}: these arguments may belong to {names}, because several threads "
                "wrote their calls in pieces. Record with oneAPI 2025.1 or later, or on one thread"
            )
        begun = self.open.pop()
        self.style, self._began = Style.ONE_LINE, begun.location.line
        call = OpenCall(begun.function, location)
        return self._arguments(call, text[found.end() :], prefix)

    def _arguments(self, call: OpenCall, text: str, prefix: str) -> LoggedCall | None:
        _check_limits(call, text)
        self._prefix = prefix
        end = _END.search(text)
        arguments = text[: end.start()] if end else text
        # A string that a query returns may hold anything.
        if has_a_mark(arguments) and not (end and ".propName = " in arguments):
            self._note_gap(call.location)
            return None
        if end:
            return LoggedCall(call.function, arguments, end[1], call.location, self._began)
        self._partial = _Partial(call, _INTERNAL.split(text, maxsplit=1)[0].rstrip("\r\n"), prefix)
        return None

    def _give_up_partial(self) -> LoggedCall:
        assert self._partial is not None
        call, self._partial = self._partial.call, None
        broken = LoggedCall(call.function, "", "UR_RESULT_SUCCESS", call.location)
        if call.function in self._known:
            raise broken.error("breaks off before its result")
        return broken


def _without(prefix: str, line: str) -> str:
    """Return `line` less a prefix that differs from the given one only in its numbers."""
    if not prefix or len(prefix) > _MAX_PREFIX_CHARS:
        return line
    found = re.match(r"\d+".join(map(re.escape, _NUMBER.split(prefix))), line)
    return line[found.end() :] if found else line


def _check_limits(call: OpenCall, text: str) -> None:
    if len(text) > _MAX_CALL_CHARS:
        raise InputError(f"{call.location}: {call.function} is longer than the limit of 4 MiB")
    if text.count("(") + text.count("{") > MAX_NESTING:
        depth = 0
        for bracket in _BRACKET.finditer(text.replace("{<unknown>", "")):
            depth += 1 if bracket[0] in "({" else -1
            if depth > MAX_NESTING:
                problem = f"nests deeper than the limit of {MAX_NESTING} brackets"
                raise InputError(f"{call.location}: {call.function} {problem}")
