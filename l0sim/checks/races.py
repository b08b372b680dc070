"""Accesses by the host, or by a host function, that conflict with a command in no fixed order."""

from collections.abc import Iterator

from l0sim.checks import rules
from l0sim.checks.reporting import Reporter
from l0sim.core.scheduler import Scheduler
from l0sim.core.units import format_bytes
from l0sim.device.commands import Access, Command
from l0sim.device.hooks import Hooks
from l0sim.device.host_functions import DriverThread
from l0sim.device.memory import Touch


def _conflicts(a: Access, contiguous: Access) -> bool:
    return (a.writes or contiguous.writes) and a.touches(contiguous.pointer, contiguous.size)


def _rivals(access: Access) -> Iterator[tuple[Command, Access]]:
    """Yield the conflicting accesses that are not ordered before the host."""
    allocation = access.pointer.allocation
    for command in allocation.users.prune():
        for other in command.op.accesses:
            if _conflicts(other, access):
                yield command, other
    for touch in allocation.touches.prune():
        if _conflicts(touch.access, access):
            yield touch.command, touch.access


def _verb(access: Access) -> str:
    return "writes" if access.writes else "reads"


def _range(access: Access) -> str:
    return f"{format_bytes(access.size)} at {access.pointer}"


class RaceCheck:
    def __init__(self, hooks: Hooks, scheduler: Scheduler, report: Reporter) -> None:
        self._hooks = hooks
        self._scheduler = scheduler
        self._report = report
        hooks.host_accessing.append(self._accessing)

    def _accessing(self, access: Access) -> None:
        thread = self._scheduler.current
        if isinstance(thread, DriverThread):
            self._function_accessing(thread.command, access)
        elif rival := next(_rivals(access), None):
            self._race(access, "", *rival, rival[0].op.why_unordered())

    def _function_accessing(self, own: Command, access: Access) -> None:
        # One that has yet to start may come after the host function. Its end will tell.
        rivals = {c: other for c, other in _rivals(access) if c.started and c is not own}
        culprit = own.first_not_followed(rivals)
        if culprit is not None:
            why = "Neither waits for the other."
            self._race(access, f", in {own.op},", culprit, rivals[culprit], why)
        access.pointer.allocation.touches.add(Touch(own, access, culprit))
        # Listening only from now on keeps programs with no host function fast.
        if self._ending not in self._hooks.ending:
            self._hooks.ending.append(self._ending)

    def _race(self, access: Access, inside: str, rival: Command, other: Access, why: str) -> None:
        op = rival.op
        problem = (
            f"of {_range(access)}{inside} is not ordered after {op}, which {_verb(other)} them"
        )
        self._report(rules.MEM_RACE, problem, why, f"It was appended by {op.call.located}.")

    def _ending(self, command: Command) -> None:
        op = command.op
        rivals = {
            touch.command: touch.access
            for access in op.accesses
            for touch in access.pointer.allocation.touches.prune()
            if touch.reported is not command and _conflicts(access, touch.access)
        }
        if function := command.first_not_followed(rivals):
            access = rivals[function]
            self._report.findings.add(
                rules.MEM_RACE,
                op.call,
                f"{op} is not ordered after {function.op}, which {_verb(access)} {_range(access)}",
                f"It was appended by {function.op.call.located}.",
            )
