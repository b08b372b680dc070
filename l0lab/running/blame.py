"""Finds the user's own line in an exception."""

import os
import sysconfig
import traceback
from pathlib import Path

import adapter
import l0sim
from l0lab.running.slips import is_a_wrong_call
from l0sim import InputError, Location

_MAX_QUOTED = 200
_LAB = Path(__file__).parent.parent
_ENTRIES = str(_LAB / "catalogue" / "bugs")
_NOT_THE_USERS = (
    *(f"{folder}{os.sep}" for folder in (*l0sim.__path__, *adapter.__path__, _LAB)),
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")),
    "<",
)


def users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """Return the frames in the user's files, outermost first. An entry's scenario counts as one."""
    return [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(_NOT_THE_USERS) or frame.filename.startswith(_ENTRIES)
    ]


def location_of(frame: traceback.FrameSummary) -> Location:
    return Location(frame.filename, frame.lineno or 0)


def as_input_error(error: BaseException) -> InputError | None:
    """Return `error` as a message about the user's line, or None if no such line led to it."""
    problem = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        where, source = Location(error.filename, error.lineno), (error.text or "").strip()
        source = source if len(source) <= _MAX_QUOTED else f"{source[:_MAX_QUOTED]}..."
        return InputError(f"{where}: {type(error).__name__}: {error.msg}\n    {source}")
    frames = users_frames(error)
    if not frames:
        return InputError(problem) if is_a_wrong_call(error) else None
    lines = [
        f"{location_of(frames[-1])}: {problem.removesuffix(': ')}",
        f"    {frames[-1].line}",
    ]
    callers = dict.fromkeys(location_of(frame) for frame in reversed(frames[:-1]))
    blamed = InputError("\n".join(lines + [f"  called from {where}" for where in callers]))
    for note in getattr(error, "__notes__", ()):
        blamed.add_note(note)
    return blamed
