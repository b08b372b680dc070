"""What the devices' timers read.

No real command fits inside one tick, and callers read equal stamps as a full wrap. A schedule or a
coarse timer may yet end a command in the tick in which it began. The timers then move on to the
next tick, and stay there until the host's clock has caught up. So stamps agree with happens-before,
and taking them changes no run.
"""

from l0sim.core.scheduler import Scheduler


class DeviceClock:
    def __init__(self, scheduler: Scheduler) -> None:
        self.floor_ns = 0
        """The latest end that was stamped."""
        self._scheduler = scheduler

    @property
    def now_ns(self) -> int:
        return max(self._scheduler.now_ns, self.floor_ns)

    def stamp(self, start_ns: int, tick_ns: int) -> tuple[int, int]:
        """Return the span of a command that ends now."""
        self.floor_ns = max(self.now_ns, (start_ns // tick_ns + 1) * tick_ns)
        return start_ns, self.floor_ns
