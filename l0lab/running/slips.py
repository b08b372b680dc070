"""Tells a slip in l0sim's own code from a user's mistake, which may also surface there."""

import dis
import re
import sys
from collections.abc import Iterator
from types import FrameType, TracebackType

from adapter import Crash, SyclError, UrError
from l0lab.running.misfits import has_a_misfit
from l0sim import Hang, InputError, ZeError

_OURS = ("l0sim.", "adapter.", "l0lab.")
_DEFECTS = "adapter.defects."
_ENTRIES = "l0lab.catalogue.bugs."
_RECORDER = "l0lab.programs.transcript"
"""It only passes a call on."""
_BEHIND_THE_API = (_DEFECTS, "adapter.v1.", "adapter.v2.", "adapter.common.", "adapter.offload.")
# Only a user's plain thread has `threading` in its traceback.
_LIBRARIES = sys.stdlib_module_names - {"threading"} | {"attr", "cattrs", "numpy", "simpy"}
_OUTCOMES = InputError, UrError, ZeError, SyclError, Hang, Crash, MemoryError, OSError
_REFUSALS = TypeError, ValueError, IndexError, RuntimeError
_WRONG_CALL = re.compile(
    r"\(\) (takes|missing|got) |is not callable|must be integers|interpreted as an integer"
)


def is_our_slip(error: BaseException) -> bool:
    """Whether our code raised `error`, unmeant, and through no fault of a caller's that shows.

    It reads the frames' variables, so it must be asked in the process that raised.
    """
    if not isinstance(error, Exception) or isinstance(error, _OUTCOMES):
        return False
    frames = _frames_outside_libraries(error)
    users = [n for n, frame in enumerate(frames) if not _is_in(frame, _OURS)]
    ours = frames[users[-1] + 1 :] if users else frames
    if not ours or (isinstance(error, AssertionError) and _is_in(ours[-1], _ENTRIES)):
        return False
    if _is_in(ours[-1], _DEFECTS):
        return True
    if isinstance(error, RecursionError):
        return len(ours) > len(frames) // 2
    if is_a_wrong_call(error):
        return False
    if not users:
        return True
    is_at_the_api = not any(_is_in(frame, _BEHIND_THE_API) for frame in ours)
    return not ((is_at_the_api and _is_a_refusal(error)) or has_a_misfit(ours[0]))


def is_in_a_defect(error: BaseException) -> bool:
    frames = _frames_outside_libraries(error)
    return bool(frames) and _is_in(frames[-1], _DEFECTS)


def is_a_wrong_call(error: BaseException) -> bool:
    """Whether a function got other arguments than it takes, or a size is no whole number.

    mypy rules both out among our own values. A user's kernel, thread or size is used only later,
    when the call that gave it has returned.
    """
    return isinstance(error, TypeError) and bool(_WRONG_CALL.search(str(error)))


def _is_a_refusal(error: Exception) -> bool:
    """Whether a `raise` statement made it, as the APIs' do for an argument that they turn down."""
    *_, last = _steps(error)
    is_raised = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    return is_raised and isinstance(error, _REFUSALS) and _is_in(last.tb_frame, _OURS)


def _frames_outside_libraries(error: BaseException) -> list[FrameType]:
    return [step.tb_frame for step in _steps(error) if not _is_a_librarys(step.tb_frame)]


def _steps(error: BaseException) -> Iterator[TracebackType]:
    step = error.__traceback__
    while step is not None:
        yield step
        step = step.tb_next


def _is_in(frame: FrameType, packages: str | tuple[str, ...]) -> bool:
    return f"{frame.f_globals.get('__name__')}.".startswith(packages)


def _is_a_librarys(frame: FrameType) -> bool:
    name = str(frame.f_globals.get("__name__"))
    return name.partition(".")[0] in _LIBRARIES or name == _RECORDER
