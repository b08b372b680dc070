"""The functions and variables of a C program that is being written."""

import itertools
import re
import textwrap
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import partial

from attrs import define, field

from l0lab.programs.periods import stretches
from l0sim import InputError, MemoryType, Pointer

_MAX_STATEMENTS = 500_000
_MAX_PERIOD = 31
_WIDTH = 100
_STEMS = {"event": "e", "queue": "q", "command_buffer": "commands", "memory": "m"}


def no_form(what: str) -> InputError:
    return InputError(f"l0sim cannot write {what} as C")


@define(eq=False)
class Routine:
    """`main`, a thread or a host task."""

    name: str
    statements: list[str] = field(factory=list)
    spare: defaultdict[str, set[int]] = field(factory=lambda: defaultdict(set))
    """The variables of each kind that it has let go of. With those a loop's rounds read alike."""

    def body(self) -> str:
        return "\n".join(_folded(self.statements, "  "))


@define
class _Variable:
    stem: str
    number: int
    routine: Routine
    references: int = 1

    def __str__(self) -> str:
        return f"{self.stem}{self.number}"


class Listing:
    """Variables are global, as threads and host tasks share them."""

    def __init__(self) -> None:
        self.current = Routine("main")
        self.routines = [self.current]
        self._types: dict[str, str] = {}
        self._counts: defaultdict[str, int] = defaultdict(int)
        self._fixed: dict[Hashable, str] = {}
        self._variables: dict[Hashable, list[_Variable]] = {}
        self._starts: defaultdict[object, set[int]] = defaultdict(set)
        self._statements = 0

    def write(self, statement: str) -> None:
        self._statements += 1
        if self._statements > _MAX_STATEMENTS:
            raise no_form(f"more than {_MAX_STATEMENTS:,} calls")
        self.current.statements.append(statement)

    def new_routine(self, stem: str) -> Routine:
        self.routines.append(routine := Routine(f"{stem}{len(self.routines)}"))
        return routine

    def call_it(self, thing: Hashable, name: str) -> None:
        self._fixed[thing] = name

    def declare(self, thing: Hashable, kind: str, c_type: str) -> str:
        """Return a variable for one more reference to `thing`.

        v1 may hand out the same event twice where another adapter makes two, so each gets its own.
        """
        stem = _STEMS.get(kind, kind)
        self._types[stem] = c_type
        if spare := self.current.spare[stem]:
            spare.remove(number := min(spare))
        else:
            number, self._counts[stem] = self._counts[stem], self._counts[stem] + 1
        variable = _Variable(stem, number, self.current)
        if thing is None:  # The call failed.
            spare.add(number)
            return str(variable)
        held = [each for each in self._variables.get(thing, ()) if each.references]
        self._variables[thing] = [*held, variable]
        if isinstance(thing, Pointer):
            self._starts[thing.allocation].add(thing.offset)
        return str(variable)

    def retain(self, thing: Hashable) -> None:
        self._variables[thing][-1].references += 1

    def release(self, thing: Hashable) -> str:
        """Return the variable of its oldest reference. A later use still finds its last one."""
        if thing not in self._variables:
            return self.name_of(thing)
        variables = self._variables[thing]
        oldest = variables[0]
        if oldest.references == 1 and oldest.routine is self.current:
            self.current.spare[oldest.stem].add(oldest.number)
        oldest.references = max(oldest.references - 1, 0)
        if not oldest.references and variables[1:]:
            del variables[0]
        return str(oldest)

    def name_of(self, thing: Hashable) -> str:
        if thing in self._variables:
            newest = self._variables[thing][-1]
            # Its variable may hold another object by now, so the mistake would be a different one.
            if not newest.references:
                raise no_form(f"a use of {thing} after its last release")
            return str(newest)
        if thing in self._fixed:
            return self._fixed[thing]
        raise no_form(f"{thing!r}, which no call of the scenario made,")

    def address_of(self, pointer: Pointer) -> str:
        blocks = (Pointer(pointer.allocation, each) for each in self._starts[pointer.allocation])
        starts = [each for each in blocks if each.offset <= pointer.offset]
        if not starts and pointer.allocation.type is MemoryType.UNKNOWN:
            raise no_form("memory that is not from sim.host.malloc")
        held = (each for each in starts if self._variables[each][-1].references)
        start = max(held, key=lambda each: each.offset, default=pointer)
        name, offset = self.name_of(start), pointer.offset - start.offset
        return f"(char *){name} + {offset}" if offset else name

    def declarations(self) -> Iterator[str]:
        for stem, c_type in self._types.items():
            star = "*" * c_type.endswith("*")
            names = ", ".join(f"{star}{stem}{number}" for number in range(self._counts[stem]))
            yield wrapped(f"static {c_type.rstrip(' *')} {names};", "")


def wrapped(statement: str, indent: str) -> str:
    """Lines break only after a comma. A literal has none, as `literal` escapes every byte."""
    pieces = statement.replace(" ", "\0").replace(",\0", ", ")
    lines = textwrap.wrap(
        pieces,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=f"{indent}    ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(lines).replace("\0", " ")


def literal(data: bytes) -> str:
    return '"' + "".join(f"\\x{byte:02x}" for byte in data) + '"'


def string(text: str) -> str:
    """Octal escapes have a fixed length, so plain characters may follow them."""
    escaped = re.sub(rb"[^\w:;=. -]", lambda byte: b"\\%03o" % ord(byte[0]), text.encode())
    return f'"{escaped.decode()}"'


def _folded(statements: Sequence[str], indent: str) -> Iterator[str]:
    repeats_at = partial(_repeats, statements)
    for first_round, repeats in stretches(len(statements), _MAX_PERIOD, repeats_at):
        if repeats == 1:
            yield wrapped(statements[first_round.start], indent)
        else:
            yield f"{indent}for (int round = 0; round < {repeats}; round++) {{"
            yield from _folded(statements[first_round], f"{indent}  ")
            yield f"{indent}}}"


def _repeats(statements: Sequence[str], start: int, period: int) -> int:
    first = statements[start : start + period]
    later = (statements[at : at + period] for at in itertools.count(start + period, period))
    return 1 + sum(1 for _ in itertools.takewhile(first.__eq__, later))
