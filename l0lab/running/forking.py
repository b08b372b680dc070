"""Both ends of a forked run: the parent that listens, and the child that reports."""

import builtins
import ctypes
import io
import mmap
import os
import pickle
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, NoReturn, TypeVar, cast

from tblib import Traceback  # type: ignore[import-untyped]

import adapter.intel.backend  # noqa: F401  Imported once here, and not by each child.
from adapter import Ur
from adapter.contract.rules import CRASH
from adapter.intel.builds import find_build
from adapter.intel.library import Library
from adapter.intel.preloading import require_preloaded
from l0lab.results.finding import ReportedFinding
from l0lab.results.run import Run
from l0lab.running.misreadings import remarks_on
from l0lab.running.setup import Setup
from l0lab.running.summary import sum_up
from l0sim import InputError, Location, Machine
from l0sim.native import end_with_parent, stand_in_loader

T = TypeVar("T")

_CHECKPOINT_EVERY_S = 0.25
_AFTER_A_CRASH_S = 30
_CALL_BYTES = 4096


def run_forked(work: Callable[[Setup], T], setup: Setup) -> T | Run:
    # Installed and built here, so that it is done once and Ctrl-C leaves nothing behind.
    require_preloaded(find_build(setup.adapter or ""))
    stand_in_loader()
    here, there = Pipe(duplex=False)
    with here, there, mmap.mmap(-1, _CALL_BYTES) as latest_call:
        parent, pid = os.getpid(), _fork()
        if not pid:
            _live(parent, work, setup, _Reporter(there, latest_call, setup))
        there.close()
        try:
            kind, value = _listen(here)
        finally:
            os.kill(pid, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if kind == "result":
            return cast(T, value)
        if kind == "error":
            raise _unpack_error(*value)
        return _with_death(value, setup, status, latest_call[:].partition(b"\0")[0].decode())


def _fork() -> int:
    _flush(sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)
    with warnings.catch_warnings():
        # Python warns if there are other threads. The child takes none of their locks.
        warnings.simplefilter("ignore", DeprecationWarning)
        return os.fork()


def _flush(*streams: Any) -> None:
    for stream in streams:
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _listen(child: Connection) -> tuple[str, Any]:
    checkpoint = None
    with suppress(EOFError, OSError):
        while True:
            kind, value = child.recv()
            if kind == "checkpoint":
                checkpoint = value
            elif kind in ("stdout", "stderr"):
                getattr(sys, kind).write(value)
            else:
                return kind, value
    return "death", checkpoint


def _with_death(run: Run | None, setup: Setup, status: int, latest_call: str) -> Run:
    how = f"exited with {status}" if status >= 0 else f"died of {signal.Signals(-status).name}"
    if status == -signal.SIGALRM:
        how = "crashed and then stood still, as it does with a corrupt heap,"
    if run is None:
        death_while_loading = f"the process {how} while it loaded the build of UR"
        raise InputError(". ".join([death_while_loading, *remarks_on(setup.env, setup.adapter)]))
    call, _, location = latest_call.partition("\n")
    file, _, line = location.rpartition(":")
    death = ReportedFinding.after_the_run(
        CRASH,
        run.simulated_ns,
        f"the process {how}" + (f" during or after {call}" if call else ""),
        "The counts are those of its latest checkpoint.",
        place=Location(file, int(line)) if line.isdecimal() else None,
    )
    run.findings.append(death)
    return run


class _Reporter:
    """Keeps the parent told of how far the run has come."""

    def __init__(self, parent: Connection, latest_call: mmap.mmap, setup: Setup) -> None:
        self.parent = parent
        self._latest_call = latest_call
        self._setup = setup
        self._due_s = 0.0

    def observe(self, machine: Machine, ur: Ur) -> None:
        def checkpoint() -> None:
            self._due_s = time.monotonic() + _CHECKPOINT_EVERY_S
            self.parent.send(("checkpoint", sum_up(machine, self._setup, ur.adapter, ur.calls)))

        def before_call() -> None:
            call = machine.scheduler.caller()
            text = f"{call.function}\n{call.location}".encode(errors="replace")
            text = text[: _CALL_BYTES - 1].decode(errors="ignore").encode() + b"\0"
            self._latest_call[: len(text)] = text
            if time.monotonic() > self._due_s:
                checkpoint()

        def after_crash() -> None:
            # A library that died inside `malloc` has kept its lock, and we would wait for ever.
            signal.alarm(_AFTER_A_CRASH_S)

        checkpoint()
        machine.findings.on_new = checkpoint
        Library.entering[:], Library.crashed[:] = [before_call], [after_crash]


class _Relay(io.TextIOBase):
    """A stream of the parent's, which may be one that exists only in its memory."""

    def __init__(self, parent: Connection, name: str) -> None:
        self._parent = parent
        self._name = name

    def write(self, text: str) -> int:
        self._parent.send((self._name, str.__str__(text)))
        return len(text)


def _live(
    parent: int, work: Callable[[Setup], object], setup: Setup, reporter: _Reporter
) -> NoReturn:
    try:
        end_with_parent(parent)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # Any thread may crash and set the alarm, but only this one may choose what that does.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        # What the library prints must not get into a report on standard output.
        os.dup2(2, 1)
        inherited = sys.stdout, sys.stderr
        sys.stdout, sys.stderr = (_Relay(reporter.parent, name) for name in ("stdout", "stderr"))
        try:
            answer = pickle.dumps(("result", work(Setup(observers=(reporter.observe,)) | setup)))
        except BaseException as error:
            answer = pickle.dumps(("error", _pack_error(error)))
        _flush(*inherited)
        ctypes.CDLL(None).fflush(None)
        reporter.parent.send_bytes(answer)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)


def _pack_error(error: BaseException) -> tuple[BaseException, object]:
    """An exception that cannot cross as it is becomes its nearest built-in class."""
    frames = Traceback(error.__traceback__).to_dict()
    with suppress(Exception):
        if str(pickle.loads(pickle.dumps(error))) == str(error):
            return error, frames
    built_in = next(
        kind for kind in type(error).__mro__ if vars(builtins).get(kind.__name__) is kind
    )
    try:
        plain = built_in(f"{type(error).__name__}: {error}")
    except TypeError:
        plain = RuntimeError(f"{type(error).__name__}: {error}")
    for note in getattr(error, "__notes__", ()):
        plain.add_note(note)
    return plain, frames


def _unpack_error(error: BaseException, frames: object) -> BaseException:
    return error.with_traceback(Traceback.from_dict(frames).as_traceback())
