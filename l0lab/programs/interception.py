"""Puts a recorder between a scenario and all that it can call."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, TypeVar

from adapter import Ur
from l0sim import Machine, Thread

NOT_CALLS = ("finish", "unfinished", "holds_usm")
_Caller = TypeVar("_Caller")


def intercept(machine: Machine, ur: Ur, record: Callable[..., Any], only_ur: bool = False) -> None:
    """Each call becomes `record(part, method, real, *args, **options)`."""
    parts = {"ur": ur} | ({} if only_ur else {"sim.ze": machine.ze, "sim.host": machine.host})
    for name, part in parts.items():
        for method, _ in inspect.getmembers(type(part), inspect.isfunction):
            if not method.startswith("_"):
                setattr(part, method, partial(record, name, method, getattr(part, method)))


@contextmanager
def inside_a_call(callers: dict[Thread, _Caller], thread: Thread) -> Iterator[_Caller | None]:
    """Give what the thread runs of the program, or None if it is inside a call already.

    What an adapter does inside a call is not the program's.
    """
    caller = callers.pop(thread, None)
    try:
        yield caller
    finally:
        if caller is not None:
            callers[thread] = caller


def intercept_faults(
    machine: Machine, record: Callable[[str], AbstractContextManager[None]]
) -> None:
    """Each block of `faults.during(spec)` is also one of `record(spec)`."""
    real = machine.faults.during

    @contextmanager
    def during(spec: str) -> Iterator[None]:
        with real(spec), record(spec):
            yield

    machine.faults.during = during  # type: ignore[method-assign]
