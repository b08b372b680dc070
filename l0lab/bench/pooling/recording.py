"""Records a program's UR calls, as a workload."""

import os
import shlex
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from l0lab.native.execution import execute
from l0lab.native.saved_log import SavedLog
from l0lab.replay.reading import Log, read_log
from l0lab.running.setup import Setup
from l0sim import InputError

_STANDARD_ERROR = 2


def record(words: Sequence[str], setup: Setup, path: str | None = None) -> Log:
    """Run the program as `exec` does. Its log is kept if there is a `path`."""
    if path is None:
        with TemporaryDirectory() as folder:
            return record(words, setup, os.path.join(folder, "program.log"))
    with SavedLog(path) as saved:
        execution = execute(words, setup, stdout=_STANDARD_ERROR, log=saved)
        if execution.signalled:
            raise KeyboardInterrupt
        status, hung = execution.status, execution.hung
        advice = f"`l0sim exec -- {shlex.join(words)}` says more"
        if status or hung or not execution.run.ur_calls:
            problem = "hung" if hung else "made no UR call"
            problem = f"exited with status {status}" if status else problem
            raise InputError(f"{words[0]} {problem}, so it gave no workload. {advice}")
    if saved.problem:
        raise InputError(saved.problem)
    return read_log(path)
