"""Host waits and polls, and the ordering that a successful one establishes."""

from collections.abc import Callable

from l0sim.core.errors import Hang
from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Flag, Stream
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks

FOREVER = 2**64 - 1
"""The timeout that never expires."""

_POLLS_THAT_DEMAND = 3  # After this many failed polls, deferred work counts as needed.
_POLLS_THAT_HANG = 100_000


class Waits:
    """The host's side of synchronization."""

    def __init__(self, scheduler: Scheduler, executor: Executor, hooks: Hooks, wake_ns: int):
        self.on_endless_polling: Callable[[Flag], None] = lambda _: None
        self._scheduler = scheduler
        self._executor = executor
        self._hooks = hooks
        self._wake_ns = wake_ns
        self._futile_polls = 0
        hooks.submitted.append(self._note_progress)

    def poll(self, flag: Flag) -> bool:
        """Return whether `flag` is set, without blocking."""
        if not flag.is_set:
            flag.failed_polls += 1
            if flag.failed_polls >= _POLLS_THAT_DEMAND:
                while not flag.is_set and self._executor.run_deferred_for(flag):
                    pass
        if not flag.is_set:
            self._note_futile_poll(flag)
            return False
        self._executor.see(flag.source)
        return True

    def for_flag(self, flag: Flag, timeout_ns: int = FOREVER, announce: bool = True) -> bool:
        """Block until `flag` is set. Return False if the timeout came first.

        A wait inside the driver does not `announce` itself, as the caller learns nothing from it.
        """
        if timeout_ns == 0:
            return self.poll(flag)
        if flag.is_set:
            source = flag.source
        else:
            scheduler = self._scheduler
            thread = scheduler.current
            sources = []

            def wake() -> None:
                # Latch the signal: the flag may be reset again before the thread runs.
                sources.append(flag.source)
                if thread.waiting_for is flag:
                    scheduler.wake(thread)

            flag.waiters.append(wake)
            scheduler.block(flag, None if timeout_ns == FOREVER else scheduler.now_ns + timeout_ns)
            if not sources:
                flag.waiters.remove(wake)
                self._note_futile_poll(flag)
                return False
            source = sources[0]
            scheduler.spend(self._wake_ns)
        if source is not None:
            self._executor.see(source)
            for hook in self._hooks.synchronized if announce else ():
                hook(source)
        return True

    def for_stream(self, stream: Stream, timeout_ns: int = FOREVER) -> bool:
        """Block until the commands submitted to `stream` so far have ended."""
        deadline_ns = self._scheduler.now_ns + timeout_ns
        commands = list(reversed(stream.tail))
        for command in commands:
            if timeout_ns != FOREVER:
                timeout_ns = max(0, deadline_ns - self._scheduler.now_ns)
            if not command.ended and not self.for_flag(command.ending_flag(), timeout_ns):
                return False
        for command in commands:
            self._executor.see(command)
        if commands and timeout_ns:
            for hook in self._hooks.synchronized:
                hook(commands[0])
        return True

    def _note_progress(self, _: object) -> None:
        self._futile_polls = 0

    def _note_futile_poll(self, flag: Flag) -> None:
        """End a polling loop that nothing can ever satisfy, as it would spin for real."""
        scheduler = self._scheduler
        if scheduler.next_due_ns is not None:
            self._futile_polls = 0
            return
        self._futile_polls += 1
        if self._futile_polls >= _POLLS_THAT_HANG:
            self.on_endless_polling(flag)
            raise Hang("the polled work can never end")
