"""Finds the user's own line in an exception."""

import os
import sysconfig
import traceback
from pathlib import Path

import adapter
import l0sim
from l0sim import InputError, Location

_MAX_QUOTED = 200
_LAB = Path(__file__).parent.parent
# People add entries and defects of their own.
_EXTENSIBLE = (str(_LAB / "catalogue" / "bugs"), os.path.join(adapter.__path__[0], "defects"))
_NOT_THE_USERS = (
    *(f"{folder}{os.sep}" for folder in (*l0sim.__path__, *adapter.__path__, _LAB)),
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")),
    "<",
)


def users_frames(error: BaseException, defects: bool = False) -> list[traceback.FrameSummary]:
    """Return the frames in the user's files, outermost first. Those may include `defects`."""
    return [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(_NOT_THE_USERS)
        or frame.filename.startswith(_EXTENSIBLE[: 1 + defects])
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
    frames = users_frames(error, defects=not isinstance(error, InputError))
    if not frames:
        return None
    # An entry and its defect have the same file name.
    folder = "adapter/defects/" * frames[-1].filename.startswith(_EXTENSIBLE[1])
    lines = [
        f"{folder}{location_of(frames[-1])}: {problem.removesuffix(': ')}",
        f"    {frames[-1].line}",
    ]
    callers = dict.fromkeys(location_of(frame) for frame in reversed(frames[:-1]))
    blamed = InputError("\n".join(lines + [f"  called from {where}" for where in callers]))
    for note in getattr(error, "__notes__", ()):
        blamed.add_note(note)
    return blamed
