"""Starts a program, passes signals on to it and makes sure that it ends."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from attrs import define, field

from l0sim import InputError
from l0sim.native import end_with_parent

_PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@define
class Program:
    process: "subprocess.Popen[bytes]" = field(init=False)
    signals: list[int] = field(factory=list)
    """Those that l0sim was sent while the program ran."""


@contextmanager
def started(
    command: Sequence[str], environment: Mapping[str, str], stdout: int | None
) -> Iterator[Program]:
    """Give the running program. A signal goes to it, so that the report is still written."""
    program = Program()

    def pass_on(number: int, _: object) -> None:
        # `timeout` signals us and then our whole group, so only a second Ctrl-C is impatience.
        is_impatient = program.signals[-1:] == [signal.SIGINT]
        program.signals.append(number)
        if not hasattr(program, "process"):
            return
        if is_impatient:
            program.process.kill()
        elif number != signal.SIGINT or not _has_the_terminal():
            program.process.send_signal(number)

    previous = {}
    with suppress(ValueError):  # Only the main thread may handle signals.
        # Under `nohup`, the program is to ignore a hang-up too.
        wanted = (
            n for n in _PASSED_ON if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN
        )
        previous = {number: signal.signal(number, pass_on) for number in wanted}
    try:
        program.process = process = _start(command, environment, stdout)
        try:
            for number in program.signals:
                process.send_signal(number)
            yield program
        finally:
            process.kill()
            process.wait()
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _start(
    command: Sequence[str], environment: Mapping[str, str], stdout: int | None
) -> "subprocess.Popen[bytes]":
    tie = partial(end_with_parent, os.getpid())
    try:
        # Descriptors that we inherited, as from `3<file`, are the program's too.
        return subprocess.Popen(
            command, env=environment, stdout=stdout, close_fds=False, preexec_fn=tie
        )
    except (OSError, ValueError) as error:
        name = command[0]
        is_here = "/" not in name and os.path.isfile(name)
        hint = f". Try {'python ' if name.endswith('.py') else './'}{name}" * is_here
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot run {name!r}: {reason}{hint}") from None


def _has_the_terminal() -> bool:
    """If so, the program has had Ctrl-C from the terminal itself."""
    for descriptor in (0, 1, 2):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False
