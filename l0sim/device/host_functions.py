"""Runs the program's own code in the middle of a list."""

from collections.abc import Callable
from typing import NoReturn

from attrs import define, field

from l0sim.core.errors import require_ran
from l0sim.core.scheduler import Scheduler, Thread
from l0sim.device.commands import Command

_NEEDS_A_THREAD = ("spend", "block", "spawn")


@define(eq=False, repr=False)
class DriverThread(Thread):
    """The current thread while a host function runs. It has no stack, so it cannot give way."""

    command: Command = field(kw_only=True)


def run_host_function(scheduler: Scheduler, body: Callable[[], object], command: Command) -> None:
    """Call `body` in no simulated time. Whatever would take time in it raises `RuntimeError`."""
    op = command.op

    def refuse(*_: object) -> NoReturn:
        raise RuntimeError(
            f"{op}, from {op.call.located}, may only compute and use host.read and host.write: "
            "it cannot call the driver or UR, take a lock, sleep, or start or join a thread"
        )

    interrupted = scheduler.current
    scheduler.current = DriverThread(repr(op), command=command)
    scheduler.quiet_until_ns = 0
    # Shadowing the methods spares every other call and lock a test for this rare state.
    for method in _NEEDS_A_THREAD:
        setattr(scheduler, method, refuse)
    try:
        require_ran(body(), f"the host function from {op.call.location}")
    finally:
        for method in _NEEDS_A_THREAD:
            delattr(scheduler, method)
        scheduler.current = interrupted
