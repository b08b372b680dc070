"""One clock for the device and the host threads.

There is no hub: the thread that blocks runs the SimPy environment until some thread is due. The
running thread keeps time ahead of SimPy, so a call that does not block needs no SimPy event. Nor
does a timed callback that has no other to be put in order with.
"""

import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import NoReturn

import simpy
from attrs import define, field

from l0sim.core.calls import Call
from l0sim.core.errors import Hang
from l0sim.core.fibers import Fiber, GreenletFiber, OsFiber
from l0sim.core.lines import file_and_line
from l0sim.core.places import Location, Place, Stack
from l0sim.core.schedule import Schedule

_NEVER = simpy.core.Infinity
_FAR_NS = 2**62  # An int compares faster with another than with infinity.


@define(eq=False)
class Tenant:
    """A process that uses the device. A driver can take the device from one, and spare the rest."""

    lost_to: str | None = None
    """What made the device fail for good."""


@define(eq=False, repr=False)
class Thread:
    """A simulated host thread. Make one with `Host.spawn`."""

    name: str
    tenant: Tenant = field(factory=Tenant)
    fiber: Fiber = field(init=False)
    call: Call | None = None
    """The call that the program is in, when that is above the driver."""
    location: Stack | None = None
    """Where its driver call was made, when that is not in this process."""
    within: Stack | None = None
    """The native code that is making its driver call, if that is known."""
    driver_function: str = ""
    driver_subject: object = None
    waiting_for: object = None
    """The flag, lock or thread that this one is blocked on."""
    blocked_in: Call | None = None
    has_deadline: bool = False
    wakeups: int = 0
    finished: bool = False
    result: object = None
    joiners: list["Thread"] = field(factory=list)

    def __repr__(self) -> str:
        return self.name

    @property
    def needs_waking(self) -> bool:
        """Whether it is blocked until something else acts."""
        return self.waiting_for is not None and not self.has_deadline


class Scheduler:
    """Runs host threads and timed callbacks in the order of simulated time."""

    def __init__(self, schedule: Schedule) -> None:
        self.now_ns = 0
        self.quiet_until_ns = 0
        """Before this, to spend time is only to add to `now_ns`. It is always safe to lower it."""
        self.main = self.current = Thread("thread[0]")
        self.main.fiber = GreenletFiber()
        self.threads = [self.main]
        self.spawned = 0
        """How many threads were ever started."""
        self.stopped = False
        self.pinned_location: Place | None = None
        self.on_idle: Callable[[], bool] | None = None
        """Called while no thread can run. Returns whether it made progress."""
        self.on_deadlock: Callable[[], None] = lambda: None
        self.on_stop: list[Callable[[], None]] = []
        self.polls_for_ever: Callable[[int, int], bool] | None = None
        """Judges a polling loop of a program that is not simulated.

        It gets the failed polls so far, and a number that changes with all that may end a wait.
        """
        self.main_is_the_programs = True
        self.schedule = schedule
        self._env = simpy.Environment()
        self._due_ns = _NEVER
        self._lone: Callable[[], None] | None = None
        """The only callback to come, which SimPy is given only if a second one joins it."""
        self._timers = 0
        """Callbacks to come, less the deadlines of waits that are over. SimPy cannot cancel."""
        self._woken: Thread | None = None
        self._runnable = 0
        self._failure: BaseException | None = None

    @property
    def next_due_ns(self) -> int | None:
        """When the next timed callback runs, or None if none that matters is left."""
        return int(self._due_ns) if self._timers and not self.stopped else None

    @property
    def is_still(self) -> bool:
        """Whether nothing but the running thread can go on at the present time."""
        return not self._runnable and self._due_ns > self.now_ns

    def use_os_threads(self) -> None:
        """Run each host thread on an OS thread of its own, as native code with locks needs."""
        if len(self.threads) > 1:
            raise RuntimeError("the machine already has threads, which cannot be moved")
        self.main.fiber = OsFiber()

    def thread_of_caller(self) -> Thread | None:
        """Return the host thread that runs on the caller's OS thread, after `use_os_threads`."""
        caller = threading.current_thread()
        for thread in list(self.threads):
            if isinstance(thread.fiber, OsFiber) and thread.fiber.os_thread is caller:
                return thread
        return None

    def at(self, time_ns: int, callback: Callable[[], None]) -> None:
        """Run `callback` at `time_ns`, after those already set for that time."""
        if self.stopped:
            return
        self._timers += 1
        if self._due_ns == _NEVER:
            self._lone = callback
        else:
            if self._lone is not None:
                self._hand_to_simpy(int(self._due_ns), self._lone)
                self._lone = None
            self._hand_to_simpy(time_ns, callback)
            if time_ns >= self._due_ns:
                return
        self._due_ns = time_ns
        if time_ns < self.quiet_until_ns:
            self.quiet_until_ns = time_ns

    def spend(self, ns: int) -> None:
        """Keep the running thread busy for `ns`, while the device and other threads go on."""
        until = self.now_ns + ns
        if until < self.quiet_until_ns:
            pass
        elif len(self.threads) == 1 or self._is_alone_but_for_main():
            while self._due_ns <= until:
                self._step()
            self.quiet_until_ns = _FAR_NS if self._due_ns == _NEVER else int(self._due_ns)
        else:
            until += self.schedule.thread_stall_ns(self.current, self.threads)
            if self._due_ns <= until:
                self._resume_at(self.current, until)
                self._give_way(self._next_thread())
            if not self.schedule.orders_threads:
                self.quiet_until_ns = _FAR_NS if self._due_ns == _NEVER else int(self._due_ns)
        self.now_ns = until

    def block(self, reason: object, deadline_ns: int | None = None) -> None:
        """Suspend the running thread until it is woken or the deadline comes."""
        if self.stopped:
            raise Hang("the run has ended")
        thread = self.current
        thread.waiting_for = reason
        thread.blocked_in = thread.call or self.caller()
        if deadline_ns is not None:
            thread.has_deadline = True
            self.at(deadline_ns, partial(self._expire, thread, thread.wakeups))
        following = self._next_thread()
        if following is not thread or self._failure is not None:
            self._give_way(following)

    def wake(self, thread: Thread) -> None:
        """Let a blocked thread go on."""
        thread.waiting_for = None
        thread.wakeups += 1
        if thread.has_deadline:
            thread.has_deadline = False
            self._timers -= 1
        if len(self.threads) == 1:
            self._woken = thread
        else:
            self._resume_at(thread, self.now_ns)

    def spawn(self, body: Callable[[], object], name: str | None) -> Thread:
        """Start a thread. An exception that leaves it is raised in the main thread."""
        self.spawned += 1
        thread = Thread(name or f"thread[{self.spawned}]", self.main.tenant)
        thread.fiber = type(self.main.fiber)(partial(self._run_thread, thread, body))
        self.threads.append(thread)
        self.quiet_until_ns = 0
        self._resume_at(thread, self.now_ns)
        return thread

    def stop(self) -> None:
        """End the run: nothing timed happens any more, and unfinished threads are unwound."""
        self.stopped = True
        self._due_ns = _NEVER
        others, self.threads = self.threads[1:], [self.main]
        for thread in others:
            self.current = thread
            thread.fiber.abandon()
        self.current = self.main
        while self.on_stop:
            self.on_stop.pop()()

    def fail(self, error: BaseException) -> NoReturn:
        """End the run, and raise `error` in the main thread, whichever thread is running."""
        if self.current is not self.main:
            self._failure = error
            self._switch_to(self.main)
        self.stop()
        raise error

    def caller(self) -> Call:
        """Return the program's own call that the running thread is in."""
        thread = self.current
        if thread.call is not None:
            return thread.call
        if thread.location is not None:
            return Call(thread.driver_function, thread.driver_subject, thread.location, True)
        frame = sys._getframe(1)
        while frame.f_back and (
            frame.f_globals.get("__name__", "").startswith("l0sim.")
            or "__tracebackhide__" in frame.f_globals
        ):
            frame = frame.f_back
        location = self.pinned_location or Location(*file_and_line(frame))
        return Call(thread.driver_function, thread.driver_subject, location, True)

    def _is_alone_but_for_main(self) -> bool:
        """A token counts a stall at each step of a native program, even with one thread."""
        is_exempt = self.main_is_the_programs or self.schedule.orders_threads or self._runnable
        return len(self.threads) == 2 and not is_exempt

    def _hand_to_simpy(self, time_ns: int, callback: Callable[[], None]) -> None:
        env = self._env
        env.timeout(time_ns - env.now).callbacks.append(partial(self._fire, callback))

    def _fire(self, callback: Callable[[], None], _: simpy.Event) -> None:
        self._due_ns = self._env.peek()
        callback()

    def _step(self) -> None:
        self.now_ns = int(self._due_ns)
        self._timers -= 1
        callback = self._lone
        if callback is None:
            self._env.step()
        else:
            self._lone, self._due_ns = None, _NEVER
            callback()

    def _expire(self, thread: Thread, wakeups: int) -> None:
        self._timers += 1  # A deadline is counted off by `wake` instead.
        if thread.wakeups == wakeups:
            self.wake(thread)

    def _resume_at(self, thread: Thread, time_ns: int) -> None:
        def resume() -> None:
            self._runnable -= 1
            self._woken = thread

        self._runnable += 1
        self.at(time_ns, resume)

    def _next_thread(self) -> Thread:
        while self._woken is None:
            if self.on_idle and not self._runnable and self.on_idle():
                continue
            if not self._timers:
                self.on_deadlock()
                self._failure = Hang("no thread can ever go on")
                return self.main
            self._step()
        thread, self._woken = self._woken, None
        return thread

    def _switch_to(self, thread: Thread) -> None:
        previous, self.current = self.current, thread
        thread.fiber.resume(previous.fiber)

    def _give_way(self, thread: Thread) -> None:
        if thread is not self.current:
            self._switch_to(thread)
        if self._failure is not None:
            failure, self._failure = self._failure, None
            self.stop()
            raise failure

    def _run_thread(self, thread: Thread, body: Callable[[], object]) -> Fiber:
        try:
            thread.result = body()
            if not self.stopped:
                thread.finished = True
                self.threads.remove(thread)
                for joiner in thread.joiners:
                    self.wake(joiner)
                self.current = self._next_thread()
                return self.current.fiber
        except BaseException as error:
            if not self.stopped:
                self._failure = error
                self.threads = [other for other in self.threads if other is not thread]
        self.current = self.main
        return self.main.fiber
