"""The numbers in front of a log's lines, and which of them tell processes apart.

`3: ` and `[3]` may be an MPI rank or a test of ctest's. They may as well be a time, a thread or the
line number from `grep -n`. Only the calls show which: a process uses no context or queue that
another has made, and a mere count only rises.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from l0lab.replay.lines import Line
from l0lab.replay.spool import Spool
from l0sim import InputError

# Intel MPI and MPICH, Open MPI, torchrun; then Slurm, PALS and ctest.
_LABEL = re.compile(r"\[(?:\d{1,9},|rank ?|default)?(\d{1,9})\]|(?<![^\s\]])(\d{1,9}):(?=\s|\[)")
_TAG = re.compile(r"\[process (\d{1,9})\] ")
_CALL = re.compile(r"(?:--->|<---) ur|(?:(?:begin|end)\(\d+\) - )?\bur[A-Z]\w*\(\.|\(\.\w+ = ")
_USED = re.compile(r"\.h(?:Context|Queue) = (\w+)")
_MADE = re.compile(r"\.ph(?:Context|Queue) = \w+ \((\w+)\)")
_PREFIX_CHARS = 300
_CALLS_TO_DECIDE = 20
_MAX_COLUMNS = 8
_MAX_RANKS = 2**17
_MAX_RANKS_NAMED = 16

Writer = tuple[int, ...]
"""The labels that set a process apart from the others of its rank."""


def tag_of(process: int) -> str:
    """Return what `exec --log` puts before the lines of its program's processes."""
    return f"[process {process}] " * bool(process)


class _Column:
    """The first number of each prefix, or the second, and so on."""

    def __init__(self) -> None:
        self.values: set[int] = set()
        self.calls = 0
        self._latest = -1
        self._only_rises = True
        self._is_one_process = False
        self._shares = False
        self._makers: defaultdict[str, set[int]] = defaultdict(set)
        self._first_users: dict[str, int] = {}
        self._uses: Counter[int] = Counter()

    def note(self, value: int, line: str) -> None:
        self.calls += 1
        if self._is_one_process:
            return
        self.values.add(value)
        self._only_rises &= value >= self._latest
        self._latest = value
        self._is_one_process = len(self.values) > _MAX_RANKS
        if used := _USED.search(line):
            self._uses[value] += 1
            if used[1] in self._makers:
                self._is_one_process |= value not in self._makers[used[1]]
            else:
                self._shares |= self._first_users.setdefault(used[1], value) != value
        if made := _MADE.search(line):
            self._makers[made[1]].add(value)

    @property
    def parts_processes(self) -> bool:
        if self._is_one_process or len(self.values) < 2:
            return False
        busy = sum(uses > 1 for uses in self._uses.values())
        return not self._only_rises or (busy > 1 and not self._shares)


def lines_of_rank(
    lines: Iterable[Line], rank: int | None, name: str
) -> Iterator[tuple[Writer, int, str]]:
    """Yield each line of `rank`, after its writer and its number. Several ranks need a choice."""
    source = iter(lines)
    seen, columns = _survey(source)
    parting = [index for index, column in columns.items() if column.parts_processes]
    constant = [index for index, column in columns.items() if len(column.values) == 1]
    # The rank stands next to the call, behind what ctest or a CI system adds.
    rank_column = parting.pop() if parting else next(reversed(constant), None)
    _require_rank(rank, set() if rank_column is None else columns[rank_column].values, name)
    labels: list[int] = []
    for number, line in itertools.chain(seen, source):
        tag = _TAG.match(line)
        writer: Writer = (int(tag[1]),) if tag else ()
        if rank_column is not None:
            own = _labels(line, call.start() if (call := _CALL.search(line)) else _PREFIX_CHARS)
            if len(own) > rank_column:
                labels = own
            # A mark for a gap has no label, and concerns every rank.
            is_ours = rank is None or (labels and labels[rank_column] == rank)
            if not (is_ours or (call is None and len(own) <= rank_column)):
                continue
            writer += tuple(labels[index] for index in parting) if labels else ()
        yield writer, number, line


def _survey(lines: Iterator[Line]) -> tuple[Spool[Line], dict[int, _Column]]:
    """Return the lines that had to be read, and the columns that nearly every call has."""
    seen: Spool[Line] = Spool()
    columns: defaultdict[int, _Column] = defaultdict(_Column)
    calls = 0
    for number, line in lines:
        seen.append((number, line))
        if call := _CALL.search(line):
            labels = _labels(line, call.start())
            # Line 1 may have lost some of its prefix to a cut.
            if number > 1:
                calls += 1
                for index, value in enumerate(labels):
                    columns[index].note(value, line)
            if calls == _CALLS_TO_DECIDE and not columns:
                break
    return seen, {index: each for index, each in columns.items() if each.calls > 0.75 * calls}


def _labels(line: str, end: int) -> list[int]:
    found = _LABEL.findall(line, 0, min(end, _PREFIX_CHARS))
    return [int(bracketed or bare) for bracketed, bare in found[:_MAX_COLUMNS]]


def _require_rank(rank: int | None, ranks: set[int], name: str) -> None:
    named = ", ".join(map(str, sorted(ranks)[:_MAX_RANKS_NAMED]))
    named += f", ... {max(ranks)}" if len(ranks) > _MAX_RANKS_NAMED else ""
    if rank is None and len(ranks) > 1:
        raise InputError(
            f"{name} holds the calls of several ranks ({named}). "
            f"Choose one, as in --rank {min(ranks)}"
        )
    if rank is not None and rank not in ranks:
        found = f"Its ranks: {named}" if ranks else "It has no rank prefixes"
        raise InputError(f"{name} has no call of rank {rank}. {found}")
