"""What the server shares with the policy that says which thread of a program goes next."""

from collections.abc import Callable, Collection, Mapping
from enum import Enum, auto
from typing import Protocol

from attrs import define

from l0sim.core.scheduler import Scheduler
from l0sim.native.clients import Client
from l0sim.native.links import Link
from l0sim.native.lull import Lull, Who
from l0sim.spec.interface import FUNCTIONS

_WAITS = {number for number, name in enumerate(FUNCTIONS) if name.endswith("Synchronize")}
_UR_WAITS = {"urQueueFinish", "urEventWait", "urEventGetInfo"}
_FIRST_PAUSE_S = 100e-6
_LONGEST_PAUSE_S = 0.005
_SHORT_NS = 2_000_000


class Step(Enum):
    """What comes next, while no simulated thread can run."""

    LOOK_AGAIN = auto()
    PASS_TIME = auto()


class Traffic(Protocol):
    gates: str
    """The gates at which the shim is to ask."""

    def arrive(self, link: Link) -> None:
        """Take a call, and see to it that it is admitted."""

    def leave(self, link: Link, result: int) -> None:
        """Return once the call, whose simulated thread this is, may be answered."""

    def lets_straight_in(self, link: Link) -> bool:
        """Whether a thread that has just been answered needs no `next_step` and no `arrive`."""

    def hear(self, link: Link, news: int) -> None:
        """Take one of the shim's `THREAD_NEWS`, and see to it that its link is dismissed."""

    def forget(self, pid: int) -> None: ...

    def next_step(self) -> Step | None:
        """Return None to leave it to the server, which nothing may then be held back from."""


def is_a_blocking_wait(link: Link) -> bool:
    return link.function in _WAITS


def is_in_a_ur_wait(link: Link) -> bool:
    return bool(link.thread and link.thread.call and link.thread.call.function in _UR_WAITS)


@define
class Desk:
    """The server, as a policy sees it."""

    scheduler: Scheduler
    clients: Mapping[int, Client]
    in_call: Collection[Link]
    admit: Callable[[Link], None]
    dismiss: Callable[[Link], None]
    poll: Callable[[float], bool]
    """Takes what has arrived within that many seconds, and returns whether anything has."""
    end_deferred: Callable[[], bool]
    first_pid: int = 0
    _pause_s: float = _FIRST_PAUSE_S

    def pause(self) -> bool:
        """Wait a little for a message, and longer each time that none comes."""
        has_come = self.poll(self._pause_s)
        self._pause_s = _FIRST_PAUSE_S if has_come else min(2 * self._pause_s, _LONGEST_PAUSE_S)
        return has_come

    def is_still(self, lull: Lull, threads: Callable[[], Collection[Who]]) -> bool:
        """Whether those have all blocked. If not, some time has passed or a message has come."""
        if not lull.has_come(threads):
            self.pause()
            return False
        self._pause_s = _FIRST_PAUSE_S
        # One that has sent a call is blocked too.
        return not self.poll(0)

    def run_device(self) -> Step | None:
        """Let the device go on for the threads that wait for it, if it can."""
        if self.end_deferred():
            return Step.LOOK_AGAIN
        if (due_ns := self.scheduler.next_due_ns) is None:
            return None
        # A long timeout must not expire while a thread is held, which may be the one to signal.
        has_a_timeout = any(link.thread and link.thread.has_deadline for link in self.in_call)
        is_far = due_ns - self.scheduler.now_ns > _SHORT_NS
        return None if has_a_timeout and is_far else Step.PASS_TIME
