"""One logged call, and its arguments as values."""

import re
from collections.abc import Iterator
from enum import IntFlag
from typing import TypeVar

from l0sim import InputError, Location

F = TypeVar("F", bound=IntFlag)

_ARGUMENT = re.compile(r", \.(\w+) = ")
# Windows prints a pointer as 16 hex digits with no prefix.
_NUMBER = re.compile(r"(?:0x([0-9a-fA-F]{1,16})|([0-9a-fA-F]{16})|([0-9]{1,20})|nullptr)\b")
_WORD = re.compile(r"\w+")
_TRUTH = {"false": 0, "true": 1}


class Value:
    """The text of an argument. It is read on demand, as most of a log's values are never needed."""

    __slots__ = ("_call", "_name", "text")

    def __init__(self, text: str, name: str, call: "LoggedCall") -> None:
        self.text = text
        self._name = name
        self._call = call

    @property
    def number(self) -> int:
        """The value, or the address if it is a pointer. Null is 0."""
        match = _NUMBER.match(self.text)
        if match is None:
            if self.text in _TRUTH:
                return _TRUTH[self.text]
            raise self.unreadable("a number or an address")
        return int(match[3]) if match[3] else int(match[1] or match[2] or "0", 16)

    @property
    def reach(self) -> int:
        """The most bytes that its call touches from a pointer, as far as the arguments say."""
        size, height, *pitches = (
            value.number if (value := self._call.get(name)) else 0
            for name in ("size", "height", "pitch", "srcPitch", "dstPitch")
        )
        return max(size, height * max(pitches))

    @property
    def is_null(self) -> bool:
        return self.text == "{}" or (not self.text.startswith("{") and not self.number)

    @property
    def has_target(self) -> bool:
        """A pointer is logged with what it points to, as an output is."""
        return " (" in self.text

    @property
    def target(self) -> "Value":
        """What a pointer printed as `address (target)` points at."""
        _, bracket, rest = self.text.partition(" (")
        if not bracket or not rest.endswith(")"):
            raise self.unreadable("an address with its target in brackets")
        return self._part(rest[:-1])

    @property
    def items(self) -> list["Value"]:
        """The elements of a flat list. A pointer printed with its target has that one."""
        inside = self.text.partition("{")[2].removesuffix("}")
        if "{" not in self.text:
            return [] if self.is_null else [self.target]
        return [self._part(item) for item in inside.split(", ")] if inside else []

    def structs(self, type_name: str) -> Iterator["Value"]:
        """Each structure of that type in a list or a chain, with all that follows it."""
        for piece in self.text.split(f"(struct {type_name})")[1:]:
            yield self._part(piece)

    def members(self, name: str) -> list["Value"]:
        """Each member of that name, at any depth."""
        pieces = re.split(rf"[{{ ]\.{name} = ", self.text)[1:]
        return [self._part(re.split(r", \.|}", piece, maxsplit=1)[0]) for piece in pieces]

    def member(self, name: str) -> "Value | None":
        """The outermost structure's member, which is printed after those chained to it."""
        return next(reversed(self.members(name)), None)

    def words(self) -> list[str]:
        """The names in a value such as `FLAG_A | FLAG_B`."""
        return _WORD.findall(self.text)

    def unreadable(self, wanted: str) -> InputError:
        found = self.text if len(self.text) <= 60 else f"{self.text[:60]}..."
        return self._call.error(f"has {self._name} = {found!r}, where {wanted} belongs")

    def _part(self, text: str) -> "Value":
        return Value(text, self._name, self._call)


class LoggedCall:
    """A call that has returned. `call["hQueue"]` is that argument."""

    __slots__ = ("_arguments", "began", "function", "location", "result", "text")

    def __init__(
        self, function: str, text: str, result: str, location: Location, began: int = 0
    ) -> None:
        self.began = began
        """The line on which it began, where the log has one for that."""
        self.function = function
        self.text = text
        self.result = result
        self.location = location
        self._arguments: dict[str, str] | None = None

    def __getitem__(self, names: str | tuple[str, ...]) -> Value:
        """Return an argument. Several names are its spellings in different releases."""
        if isinstance(names, str):
            text = (self._arguments or self.arguments).get(names)
            value = None if text is None else Value(text, names, self)
        else:
            value = self.get(*names)
        if value is None:
            raise self.error(f"lacks its argument {names if isinstance(names, str) else names[0]}")
        return value

    def get(self, *names: str) -> Value | None:
        arguments = self.arguments
        for name in names:
            if name in arguments:
                return Value(arguments[name], name, self)
        return None

    @property
    def arguments(self) -> dict[str, str]:
        if self._arguments is None:
            self._arguments = split_arguments(self.text)
        return self._arguments

    @property
    def succeeded(self) -> bool:
        return self.result == "UR_RESULT_SUCCESS"

    def error(self, problem: str) -> InputError:
        hint = "Other output may have landed inside the line; log to a file of its own."
        return InputError(f"{self.location}: {self.function} {problem}. {hint}")


def flags_of(value: Value | None, flags: type[F], prefix: str) -> F:
    """Read `PREFIX_A | PREFIX_B`, or a number. A flag that we lack changes nothing modelled."""
    if value is None:
        return flags(0)
    if value.text[:1].isdigit():
        return flags(value.number & sum(flags))
    names = {word.removeprefix(prefix) for word in value.words()}
    return flags(sum(flag for name, flag in flags.__members__.items() if name in names))


def split_arguments(text: str) -> dict[str, str]:
    pieces = _ARGUMENT.split(", " + text)
    pairs = zip(pieces[1::2], pieces[2::2], strict=True)
    if "{." not in text:
        return dict(pairs)
    # A structure's members look like arguments, so they are joined back on to theirs.
    arguments: dict[str, list[str]] = {}
    parts: list[str] = []
    depth = 0
    for name, value in pairs:
        if depth > 0:
            parts.append(f", .{name} = {value}")
        else:
            parts = arguments[name] = [value]
        # UR never closes a union that it cannot print, such as a kernel's local memory.
        opened = value.count("{") - value.count("{<unknown>")
        depth = max(0, depth + opened - value.count("}"))
    return {name: "".join(parts) for name, parts in arguments.items()}
