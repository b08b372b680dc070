"""Starts a worker process, asks it for things and ends it."""

import os
import pickle
import select
import signal
import socket
import subprocess
import sys
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, NoReturn

from l0sim.compiled.failures import Died, NotRun, TimedOut, Unwanted
from l0sim.compiled.worker.messages import send

_START = (
    "import sys; sys.path.append(sys.argv[1]); from worker.main import serve; "
    "serve(sys.argv[2], *map(int, sys.argv[3:]))  # l0sim's kernel worker"
)
_LOOK_MS = 100
_TO_FORGET_S = 10
_NOT_INHERITED = ("LD_PRELOAD", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONINSPECT")


class Worker:
    def __init__(self, library: Path, **settings: str) -> None:
        """It loads the OpenCL runtime in `library` on first use."""
        try:
            self._output, self._errors = (open(os.memfd_create(n), "a+b", 0) for n in "12")  # noqa: SIM115
            ours, theirs = socket.socketpair()
            self._link = open(ours.detach(), "r+b", 0)  # noqa: SIM115
            self._answers = BufferedReader(self._link)
            with theirs:
                words = Path(__file__).parent, library, theirs.fileno(), os.getpid()
                # In a session of its own, it does not get the Ctrl-C that is for the program.
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-S", "-c", _START, *map(str, words)],
                    env=_environment(library.parent) | settings,
                    stdin=subprocess.DEVNULL,
                    stdout=self._output,
                    stderr=self._errors,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
        except OSError as error:
            raise NotRun(f"no worker process can be started: {error.strerror}") from None
        self._answer = select.poll()
        self._answer.register(self._link, select.POLLIN)
        self.close = weakref.finalize(
            self, _end, os.getpid(), self._process, self._link, self._output, self._errors
        )

    def ask(
        self, method: str, *arguments: object, limit_s: float, is_wanted: Callable[[], bool]
    ) -> Any:
        """Return the result of a method of `Service`. Any exception but `NotRun` ends it."""
        try:
            send(self._link, (method, arguments))
            self._wait(limit_s, is_wanted)
            outcome, value = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._process.kill()
            self._died(-self._process.wait(), None)
        except BaseException:
            self.close()
            raise
        if outcome == "signal":
            self._died(*value)
        if outcome == "refused":
            raise NotRun(value)
        return value

    def take_output(self) -> bytes:
        """Return what kernels have printed since last time."""
        return _drain(self._output)

    def _wait(self, limit_s: float, is_wanted: Callable[[], bool]) -> None:
        # Turns are counted too, so that time spent stopped by Ctrl-Z or a debugger is not.
        deadline, turns = time.monotonic() + limit_s, 0
        while not self._answer.poll(_LOOK_MS):
            turns += 1
            if not is_wanted():
                raise Unwanted
            if turns * _LOOK_MS >= 900 * limit_s and time.monotonic() >= deadline:
                raise TimedOut

    def _died(self, number: int, address: int | None, marks: bytes = b"") -> NoReturn:
        """A `number` that is not positive is an exit status, negated."""
        names = {each.value: each.name for each in signal.Signals}
        cause = names.get(number, f"signal {number}" if number > 0 else f"status {-number}")
        death = Died(cause, address, _drain(self._output), _drain(self._errors), marks)
        self.close()
        raise death


class SpareWorker:
    """Keeps a worker from one run for the next, as it takes a while to load its runtime."""

    def __init__(self) -> None:
        self._worker: Worker | None = None

    def take(self) -> Worker | None:
        worker, self._worker = self._worker, None
        return worker

    def keep(self, worker: Worker) -> None:
        if self._worker is None and worker.close.alive:
            with suppress(NotRun, Died, TimedOut):
                worker.ask("forget", limit_s=_TO_FORGET_S, is_wanted=lambda: True)
                self._worker = worker
                return
        worker.close()


def _environment(libraries: Path) -> dict[str, str]:
    """The user's settings for an OpenCL runtime of their own must not change our results."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in _NOT_INHERITED and not name.startswith(("CL_CONFIG_", "VOLCANO_", "OCL_"))
    }
    path = ":".join(filter(None, (str(libraries), os.environ.get("LD_LIBRARY_PATH"))))
    return inherited | {"LD_LIBRARY_PATH": path}


def _drain(file: IO[bytes]) -> bytes:
    if not file.tell():
        return b""
    file.seek(0)
    text = file.read()
    file.seek(0)
    file.truncate()
    return text


def _end(owner: int, process: "subprocess.Popen[bytes]", *files: Any) -> None:
    if os.getpid() == owner:  # A forked child has a copy of this, and no right to it.
        process.kill()
        process.wait()
    for file in files:
        file.close()
