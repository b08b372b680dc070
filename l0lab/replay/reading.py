"""Reads a log once, into a form that can be replayed many times and sent to a worker."""

import os
from collections import defaultdict

from attrs import frozen

from l0lab.replay.handlers.table import HANDLERS
from l0lab.replay.labels import Writer, lines_of_rank
from l0lab.replay.lines import LogLines
from l0lab.replay.processes import Part, Process, Sorter
from l0lab.replay.scanner import Scanner
from l0lab.replay.stand_ins import carries_events, carries_sync_points
from l0sim import InputError, Location, LogLine

RECIPE = (
    'UR_ENABLE_LAYERS=UR_LAYER_TRACING UR_LOG_TRACING="level:info;flush:info;output:file,app.log"'
)
"""Without `flush:info`, a program that is killed takes the end of its log with it."""


@frozen(eq=False)
class Log:
    path: str
    """What a command can name it by."""
    rank: int | None
    parts: list[Part]
    env: dict[str, str]
    """The variables that it shows the program to have had."""

    @property
    def command(self) -> list[str]:
        """The words of the `l0sim` command that replays it."""
        return ["replay", self.path] + ([] if self.rank is None else ["--rank", str(self.rank)])

    @property
    def processes(self) -> list[Process]:
        return list(dict.fromkeys(part.process for part in self.parts))


class _Stream:
    """The lines that carry the same labels."""

    def __init__(self) -> None:
        self.scanner = Scanner(HANDLERS)
        self.sorter = Sorter()

    def pass_gap(self, gap: Location) -> None:
        for process in self.sorter.processes:
            process.parts[-1].gap = process.parts[-1].gap or gap

    def end(self, cut_short: bool) -> None:
        scanner = self.scanner
        for process in self.sorter.processes:
            last = process.parts[-1]
            last.overlapped = scanner.overlapped and len(self.sorter.processes) == 1
            # A beginning does not say whose it is.
            if len(self.sorter.processes) == 1 or not process.has_ended:
                last.open = [] if last.gap else scanner.open
                last.cut_short = cut_short or scanner.ends_mid_call


def read_log(path: str | os.PathLike[str], rank: int | None = None) -> Log:
    """`path` may be gzipped, a pipe or `-`. A log that cannot be used raises `InputError`."""
    lines = LogLines(os.fspath(path))
    streams: defaultdict[Writer, _Stream] = defaultdict(_Stream)
    playable: set[Part] = set()
    in_a_gap = False
    for writer, number, line in lines_of_rank(lines, rank, lines.name):
        stream = streams[writer]
        scanner = stream.scanner
        for call in scanner.scan(line, LogLine(lines.name, number)):
            part = stream.sorter.add(call, scanner.style).parts[-1]
            if part not in playable and (
                call.function in HANDLERS or carries_events(call) or carries_sync_points(call)
            ):
                playable.add(part)
            in_a_gap = False
        if scanner.gap:
            for each in () if in_a_gap else streams.values():
                each.pass_gap(scanner.gap)
            scanner.gap, in_a_gap = None, True
    for stream in streams.values():
        stream.end(lines.cut_short)
    if not playable:
        cause = " It is binary or UTF-16; a log is UTF-8 text." * lines.has_nul
        cause += " `l0sim run` takes a scenario." * lines.name.endswith(".py")
        raise InputError(
            f"{lines.name} holds no UR call to replay.{cause} Record a usable log with {RECIPE}, "
            "or with SYCL_UR_TRACE=2. The output of UR_L0_DEBUG and UR_L0_LEAKS_DEBUG has no "
            "argument values, and that of `urtrace --json` has no results. `l0sim explain` "
            "reads those, and aborts and backtraces."
        )
    # Only this variable makes an adapter trace its own steps, and it changes v1's batching too.
    is_traced = any(stream.scanner.saw_the_adapters_trace for stream in streams.values())
    env = {"SYCL_UR_TRACE": "2"} if is_traced else {}
    return Log(lines.path, rank, sorted(playable, key=lambda part: part.first_line), env)
