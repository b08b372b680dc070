"""Python's own threads, which a scenario may start although they are not simulated."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_STRAGGLERS_S = 2.0


@contextmanager
def watching_plain_threads(doubts: list[str]) -> Iterator[None]:
    """Raise after the block what ended a thread that it started, as Python would only print it.

    A thread that goes on for too long adds to `doubts`.
    """
    older = set(threading.enumerate())
    failures: list[BaseException] = []

    def keep(failure: threading.ExceptHookArgs) -> None:
        error = failure.exc_value
        if failure.thread in older or error is None or isinstance(error, SystemExit):
            print_it(failure)
        else:
            failures.append(error)

    print_it, threading.excepthook = threading.excepthook, keep
    try:
        yield
        deadline = time.monotonic() + _STRAGGLERS_S
        # Python does not wait for a daemon either, and the simulated threads are daemons.
        started = [each for each in threading.enumerate() if not (each in older or each.daemon)]
        for thread in started:
            thread.join(max(deadline - time.monotonic(), 0))
        if any(thread.is_alive() for thread in started):
            doubts.append("A plain Python thread outlived the scenario, and may yet fail. Join it.")
    finally:
        threading.excepthook = print_it
    if failures:
        raise failures[0]
