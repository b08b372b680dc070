"""Starts a program, passes signals on to it and makes sure that it ends."""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from l0sim import InputError

_PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def started(
    command: Sequence[str], environment: Mapping[str, str], stdout: int | None
) -> Iterator["subprocess.Popen[bytes]"]:
    """Give the running program. A signal goes to it, so that the report is still written."""
    signalled = False

    def pass_on(number: int, _: object) -> None:
        nonlocal signalled
        if signalled:
            program.kill()
        elif number != signal.SIGINT or not _has_the_terminal():
            program.send_signal(number)
        # `timeout` signals us and then our whole group, so only a second Ctrl-C is impatience.
        signalled = number == signal.SIGINT

    try:
        # Descriptors that we inherited, as from `3<file`, are the program's too.
        program = subprocess.Popen(command, env=environment, stdout=stdout, close_fds=False)
    except (OSError, ValueError) as error:
        name = command[0]
        is_here = "/" not in name and os.path.isfile(name)
        hint = f". Try {'python ' if name.endswith('.py') else './'}{name}" * is_here
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot run {name!r}: {reason}{hint}") from None
    previous = {}
    with suppress(ValueError):  # Only the main thread may handle signals.
        previous = {number: signal.signal(number, pass_on) for number in _PASSED_ON}
    try:
        yield program
    finally:
        program.kill()
        program.wait()
        for number, handler in previous.items():
            signal.signal(number, handler)


def _has_the_terminal() -> bool:
    """If so, the program has had Ctrl-C from the terminal itself."""
    for descriptor in (0, 1, 2):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False
