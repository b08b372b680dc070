"""The user's own lines in a finding of a native program, with their text and their callers."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile, islice, zip_longest

from l0lab.results.finding import ReportedFinding
from l0sim import Frame, Location

_MAX_COLUMNS = 100
_MAX_CALLERS = 3
_MAX_FILE_BYTES = 2**24
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def needs_a_backtrace(finding: ReportedFinding) -> bool:
    """How a runtime passed on a mistake of the program's tells its author nothing."""
    if is_a_fault(finding) or finding.blame != "program" or not _has_its_line(finding):
        return True
    return finding.stack[0].is_users and not any(side.access for side in finding.sides)


def frames_to_show(finding: ReportedFinding, frames: Sequence[Frame]) -> list[tuple[int, Frame]]:
    """Return them with their numbers. Of a runtime that is not to blame, its entry will do."""
    if not _has_its_line(finding) or is_a_fault(finding) or finding.blame == "runtime":
        return list(enumerate(frames))
    culprit = frames[0].module if frames and finding.blame == "adapter" else None
    callers = (frame.module for frame in frames[1:])
    return [
        (number, frame)
        for number, (frame, caller) in enumerate(zip_longest(frames, callers))
        if frame.is_users or frame.source or frame.module == culprit or frame.module != caller
    ]


def is_a_fault(finding: ReportedFinding) -> bool:
    """Whether its stack is that of an instruction, and not of a call."""
    return finding.rule.startswith(("PROGRAM-CRASHED", "SANITIZER-"))


def opening(finding: ReportedFinding) -> list[str]:
    """Return what comes before the message."""
    if finding.source and _has_its_line(finding):
        return list(_quote(finding.source, [] if needs_a_backtrace(finding) else finding.stack))
    return []


def other_lines(finding: ReportedFinding) -> list[str]:
    """Return those of the sides, where they add to what the sentences say."""
    shown = {tuple(_quote(finding.source, finding.stack))} if finding.source else set()
    lines = []
    for side in finding.sides:
        places = [(side.role, side.source, side.stack)] * any(f.is_users for f in side.stack)
        if side.access:
            places.append((f"{side.role}, in the kernel", side.access.line, []))
        for label, source, stack in places:
            quote = tuple(_quote(source, stack)) if source else ()
            if quote not in shown and quote not in ((), (str(source),)):
                shown.add(quote)
                lines += [f"{label}: {quote[0]}", *quote[1:]]
    others = [path for path in finding.paths[1:] if path[1:]][:_MAX_CALLERS]
    return lines + [f"also at {', called from '.join(path)}" for path in others]


def advice_on_lines(findings: Sequence[ReportedFinding]) -> list[str]:
    """Return a note, if debug information would have given a line that is missing."""
    stacks = [each.stack for each in findings if not each.source]
    stacks += (side.stack for each in findings for side in each.sides if not side.source)
    modules = dict.fromkeys(frame.module for stack in stacks for frame in stack if frame.is_users)
    advice = "with -g or -gline-tables-only, and have llvm-symbolizer or addr2line on the path"
    return [f"To get lines, compile {', '.join(modules)} {advice}."] * bool(modules)


def _has_its_line(finding: ReportedFinding) -> bool:
    return bool(finding.source) and any(frame.is_users for frame in finding.stack)


def _quote(source: Location, stack: Sequence[Frame]) -> Iterator[str]:
    text = _text_of(source)
    yield f"{source} | {text}" if text else str(source)
    outward = dropwhile(lambda frame: frame.source != source, stack)
    # A lambda or a recursion is at one line several times.
    callers = {frame.source: frame for frame in outward if frame.is_users and frame.source}
    for frame in islice(callers.values(), 1, 1 + _MAX_CALLERS):
        yield f"  called from {frame}"


def _text_of(source: Location) -> str:
    """A bare name may be that of another file in this folder, so it takes a whole path."""
    path, line = source.file, ""
    with suppress(OSError, ValueError):
        if os.path.isabs(path) and os.path.isfile(path) and os.stat(path).st_size < _MAX_FILE_BYTES:
            with open(path, encoding="utf-8", errors="replace") as file:
                line = next(islice(file, source.line - 1, None), "")
    line = _UNPRINTABLE.sub(" ", line.strip())
    return line if len(line) <= _MAX_COLUMNS else f"{line[: _MAX_COLUMNS - 3]}..."
