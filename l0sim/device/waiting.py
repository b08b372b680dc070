"""Host waits and polls, and the ordering that a successful one establishes."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain

from l0sim.core.errors import Hang
from l0sim.core.scheduler import Scheduler, Thread
from l0sim.device.commands import Command, Flag, Stream
from l0sim.device.executor import Executor, loss_of
from l0sim.device.hooks import Hooks
from l0sim.device.loops import is_a_bare_loop

FOREVER = 2**64 - 1
"""The timeout that never expires."""

_POLLS_THAT_DEMAND = 3  # After this many failed polls, deferred work counts as needed.
_POLLS_THAT_SPIN = 1_000  # After this many, a thread is not expected to help another.
_POLLS_OF_A_BARE_LOOP = 10_000
POLLS_THAT_HANG = 2_000_000
"""A loop may give up by itself, so the limit is high: some seconds of a real program's time."""


class Waits:
    """The host's side of synchronization."""

    def __init__(self, scheduler: Scheduler, executor: Executor, hooks: Hooks, wake_ns: int):
        self.on_endless_polling: Callable[[Flag, int], None] = lambda _, __: None
        self._scheduler = scheduler
        self._executor = executor
        self._order = executor.order
        self._hooks = hooks
        self._wake_ns = wake_ns
        self._futile_polls: Counter[Thread] = Counter()
        """Each thread's failed polls and expired waits since anything last changed."""
        self._in_bare_loops: set[Thread] = set()
        self._changes = 0

    def poll(self, flag: Flag) -> bool:
        """Return whether `flag` is set, without blocking."""
        if not self._test(flag):
            return False
        if (source := flag.source) is not None:
            for listener in self._hooks.seeing:
                listener((source,))
            self._order.see(source)
        return True

    def for_flag(self, flag: Flag, timeout_ns: int = FOREVER) -> bool:
        """Block until `flag` is set. Return False if the timeout came first."""
        if timeout_ns <= 0:
            return self.poll(flag)
        is_set, source = (True, flag.source) if flag.is_set else self._block(flag, timeout_ns)
        if source is not None:
            for listener in self._hooks.seeing:
                listener((source,))
            self._order.see(source)
            for hook in self._hooks.synchronized:
                hook(source)
        return is_set

    def for_streams(self, *streams: Stream, timeout_ns: int = FOREVER) -> bool:
        """Block until the commands submitted to those streams so far have ended.

        A wait that expires tells the host nothing, even of the commands that did end.
        """
        scheduler = self._scheduler
        deadline_ns = scheduler.now_ns + timeout_ns
        tails = [[*reversed(stream.tail)] for stream in streams if stream.tail]
        for command in chain(*tails):
            if not command.ended:
                flag = command.ending_flag()
                left_ns = FOREVER if timeout_ns >= FOREVER else deadline_ns - scheduler.now_ns
                if not (self._block(flag, left_ns)[0] if left_ns > 0 else self._test(flag)):
                    return False
        for listener in self._hooks.seeing:
            listener([*chain(*tails)])
        for command in chain(*tails):
            self._order.see(command)
        if scheduler.current.call is None:
            self._order.on_unasked_wait()
        for newest, *_ in tails if timeout_ns > 0 else ():
            for hook in self._hooks.synchronized:
                hook(newest)
        return True

    def inside_driver(self, command: Command) -> None:
        """Block until `command` has ended. That orders it, but `synchronized` does not hear."""
        self.until_ended(command)
        for listener in self._hooks.seeing:
            listener((command,))
        self._order.see(command)

    def until_ended(self, command: Command) -> None:
        """The same, but what the host does next is not ordered after it."""
        if not command.ended:
            self._block(command.ending_flag(), FOREVER)

    def _test(self, flag: Flag) -> bool:
        if flag.is_set:
            return True
        flag.failed_polls += 1
        if flag.failed_polls >= _POLLS_THAT_DEMAND:
            deferred = self._executor.deferred
            # The signal may be up to another thread, which waits for deferred work itself.
            while deferred.end_for(flag) or deferred.end_for_threads():
                if flag.is_set:
                    return True
        self.note_futile_poll(partial(self.on_endless_polling, flag))
        return False

    def _block(self, flag: Flag, timeout_ns: int) -> tuple[bool, Command | None]:
        """Return whether `flag` was set in time, and by which command."""
        scheduler = self._scheduler
        thread = scheduler.current
        sources = []
        if thread.tenant.lost_to:
            raise loss_of(thread.tenant)

        def wake() -> None:
            # Latch the signal: the flag may be reset again before the thread runs.
            sources.append(flag.source)
            if thread.waiting_for is flag:
                scheduler.wake(thread)

        flag.waiters.append(wake)
        scheduler.block(flag, None if timeout_ns >= FOREVER else scheduler.now_ns + int(timeout_ns))
        if not sources:
            flag.waiters.remove(wake)
            if thread.tenant.lost_to:
                raise loss_of(thread.tenant)
            self.note_futile_poll(partial(self.on_endless_polling, flag))
            return False, None
        scheduler.spend(self._wake_ns)
        return True, sources[0]

    def note_futile_poll(self, report: Callable[[int], None]) -> None:
        """End a polling loop that nothing can ever satisfy, as it would spin for real."""
        scheduler, executor, polls = self._scheduler, self._executor, self._futile_polls
        if self._changes != executor.changes:
            self._changes = executor.changes
            polls.clear()
            self._in_bare_loops.clear()
        thread = scheduler.current
        if polls[thread] >= _POLLS_THAT_SPIN and not all(
            other.needs_waking or polls[other] >= _POLLS_THAT_SPIN for other in scheduler.threads
        ):
            polls[thread] = _POLLS_THAT_SPIN
            return
        polls[thread] = count = polls[thread] + 1
        if count > _POLLS_THAT_SPIN and self._is_endless(count):
            # Ending all that can end leaves only the true cause to report.
            while executor.deferred.end_oldest():
                pass
            if not executor.running and self._changes == executor.changes:
                report(count)
                scheduler.fail(Hang("the polled work can never end"))

    def _is_endless(self, polls: int) -> bool:
        scheduler = self._scheduler
        if scheduler.polls_for_ever:
            return scheduler.polls_for_ever(polls, self._changes)
        if polls == _POLLS_OF_A_BARE_LOOP and is_a_bare_loop(scheduler.caller().location):
            self._in_bare_loops.add(scheduler.current)
        return polls >= POLLS_THAT_HANG or (
            scheduler.current in self._in_bare_loops
            and all(each.needs_waking or each in self._in_bare_loops for each in scheduler.threads)
        )
