"""Commands that a schedule lets end only when the host needs them."""

from collections import OrderedDict
from collections.abc import Callable

from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Command, Flag


class Deferred:
    """Each `end_` method ends at most one command, and returns whether it did."""

    def __init__(self, scheduler: Scheduler, end: Callable[[Command], None]) -> None:
        # A plain dict that is emptied from the front takes ever longer to find its first key.
        self.commands: OrderedDict[Command, None] = OrderedDict()
        self._scheduler = scheduler
        self._end = end
        self._start: Flag | None = None
        self._trail: dict[Command | Flag, Command | Flag] = {}
        """What each waited for in the last search. To start each afresh would be quadratic."""

    def end_for(self, flag: Flag) -> bool:
        """End one that `flag` depends on."""
        command = self._next_needed(flag) if self.commands else None
        return command is not None and command in self.commands and self._end_now(command)

    def end_for_threads(self) -> bool:
        """End one that a blocked thread needs."""
        return bool(self.commands) and any(
            isinstance(thread.waiting_for, Flag) and self.end_for(thread.waiting_for)
            for thread in self._scheduler.threads
        )

    def end_oldest(self) -> bool:
        return bool(self.commands) and self._end_now(next(iter(self.commands)))

    def end_for_idle_host(self) -> bool:
        # With nothing due, a hang is next. Ending all that can end leaves only the true cause.
        return self.end_for_threads() or (self._scheduler.next_due_ns is None and self.end_oldest())

    def _next_needed(self, flag: Flag) -> Command | None:
        """Follow who waits for whom, to a command that is running."""
        trail = self._trail
        if flag is not self._start:
            self._start = flag
            trail.clear()
        item: Command | Flag = flag
        while trail:
            waiter, awaited = trail.popitem()
            if _awaited_by(waiter) is awaited:
                item = waiter
                break
        while isinstance(item, Flag) or not item.started:
            if item in trail or (following := _awaited_by(item)) is None:
                trail.clear()
                return _search_from(flag)
            trail[item], item = following, following
        return item

    def _end_now(self, command: Command) -> bool:
        del self.commands[command]
        command.start_ns = self._scheduler.now_ns
        self._end(command)
        return True


def _awaited_by(item: Command | Flag) -> Command | Flag | None:
    """Return None unless there is just one."""
    if isinstance(item, Flag):
        return next(iter(item.setters)) if len(item.setters) == 1 else None
    return None if item.started else item.stream.blocker()


def _search_from(flag: Flag) -> Command | None:
    pending: list[Command | Flag | None] = [flag]
    visited = set()
    while pending:
        item = pending.pop()
        if item is None or item in visited:
            continue
        visited.add(item)
        if isinstance(item, Flag):
            pending += reversed(item.setters)
        elif item.started:
            return item
        else:
            pending.append(item.stream.blocker())
    return None
