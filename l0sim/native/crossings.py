"""Simulated threads that run native code in this process.

One simulated thread runs at a time, but a library holds real locks across driver calls. So the
running thread may block on a lock whose holder is waiting for its turn. A watchdog notices, and
stands in for the stuck thread: it blocks in the simulation, so that the others go on. When the
stuck thread comes back to Python, it waits until its stand-in is resumed, and takes over from it.
"""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from attrs import define, field

from l0sim.core.locks import Lock
from l0sim.core.places import Stack
from l0sim.core.scheduler import Scheduler, Thread
from l0sim.spec.types import ZeResult

T = TypeVar("T")

GRACE_S = 5.0
"""How long a thread that is outside the driver gets to end a wait that nothing else can."""
_LOOK_S = 0.0001
_LOOKS_AT_A_SPINNER = 2_000
_LOOKS_TO_SETTLE = 50
_STRAGGLERS_S = 1.0


@define(eq=False)
class _Traveller:
    """The OS thread of a simulated thread."""

    thread: Thread
    tid: int = field(factory=threading.get_native_id)
    ident: int = field(factory=threading.get_ident)
    depth: int = 0
    """How many native calls it is in."""
    turn: "threading.Event | None" = None
    """While it has a stand-in, what that sets to hand the turn back."""
    error: BaseException | None = None

    def is_asleep(self) -> bool:
        try:
            with open(f"/proc/self/task/{self.tid}/stat", "rb", buffering=0) as stat:
                return stat.read().rpartition(b")")[2].startswith(b" S")
        except OSError:
            return True


class Crossings:
    def __init__(self, scheduler: Scheduler, stack_of: Callable[[int], Stack | None]) -> None:
        """`stack_of` says where the OS thread with that `threading.get_ident` is."""
        scheduler.use_os_threads()
        self._stack_of = stack_of
        self._scheduler = scheduler
        self._local = threading.local()
        self._travellers: set[_Traveller] = set()
        self._mutex = threading.Lock()
        self._outside: _Traveller | None = None
        """The thread that has the turn, while it is in native code."""
        self._crossed = 0
        self._watched = False
        self._stuck: dict[_Traveller, Lock] = {}
        self._arrivals: SimpleQueue[Callable[[], object]] = SimpleQueue()
        """What OS threads that lack the turn ask of the one that has it."""
        self._guests = 0
        self._on_idle = scheduler.on_idle or (lambda: False)
        scheduler.on_idle = self._use_idle_host
        self._on_deadlock, scheduler.on_deadlock = scheduler.on_deadlock, self._blame_holders

    @property
    def is_in_native_code(self) -> bool:
        """Whether the thread that has the turn is."""
        return self._outside is not None

    def call_out(self, function: Callable[..., T], arguments: Sequence[object]) -> T:
        traveller = self._traveller()
        if traveller is None:
            raise RuntimeError("native code is called from the machine's threads, not from others")
        traveller.depth += 1
        self._travellers.add(traveller)
        self._leave(traveller)
        try:
            result = function(*arguments)
        finally:
            self._come_back(traveller)
            traveller.depth -= 1
            if not traveller.depth:
                self._travellers.discard(traveller)
        error, traveller.error = traveller.error, None
        if error is not None:
            raise error
        return result

    def call_in(self, serve: Callable[..., int], *arguments: object) -> int:
        """Serve a call from native code. No exception can pass through that, so it is kept."""
        traveller = self._traveller()
        if traveller is None:
            return self._host_guest(partial(serve, *arguments))
        try:
            self._come_back(traveller)
            if traveller.error is None and not self._scheduler.stopped:
                return serve(*arguments)
        except BaseException as error:
            traveller.error = error
        finally:
            if traveller.depth:
                self._leave(traveller)
        return ZeResult.DEVICE_LOST

    def wait_for_stragglers(self) -> None:
        """Let the threads of a stopped run leave native code, unless they are deadlocked there.

        Python ends a thread that calls it during its exit, and a C++ `catch (...)` then aborts.
        """
        deadline, own = time.monotonic() + _STRAGGLERS_S, {self._traveller()}
        while self._scheduler.stopped and self._travellers - own and time.monotonic() < deadline:
            time.sleep(_LOOK_S)

    def _traveller(self) -> _Traveller | None:
        traveller: _Traveller | None = getattr(self._local, "traveller", None)
        if traveller is None and (thread := self._scheduler.thread_of_caller()):
            traveller = self._local.traveller = _Traveller(thread)
        return traveller

    def _leave(self, traveller: _Traveller) -> None:
        self._crossed += 1
        self._outside = traveller
        if not self._watched and len(self._scheduler.threads) > 1:
            self._start_watchdog()

    def _come_back(self, traveller: _Traveller) -> None:
        with self._mutex:
            turn = traveller.turn
            if turn is None:
                self._outside = None
        if turn is not None:
            self._arrivals.put(partial(self._unstick, traveller))
            turn.wait()
            traveller.turn = None
        self._settle()

    def _unstick(self, traveller: _Traveller) -> None:
        if self._stuck.pop(traveller, None):
            self._scheduler.wake(traveller.thread)

    def _admit(self) -> bool:
        admitted = False
        while not self._arrivals.empty() and not self._scheduler.stopped:
            self._arrivals.get()()
            admitted = True
        return admitted

    def _settle(self) -> bool:
        """Let in the threads that a released lock has freed, before simulated time moves on."""
        admitted = self._admit()
        for _ in range(_LOOKS_TO_SETTLE):
            if all(traveller.is_asleep() for traveller in self._stuck):
                break
            time.sleep(_LOOK_S)
            admitted |= self._admit()
        return self._admit() or admitted

    def _use_idle_host(self) -> bool:
        if self._settle() or self._on_idle():
            return True
        if not self._stuck or self._scheduler.next_due_ns is not None:
            return False
        try:
            self._arrivals.get(timeout=GRACE_S)()
        except Empty:
            return False
        return True

    def _blame_holders(self) -> None:
        """A real lock does not tell who holds it, but that thread is inside the library too."""
        inside = sorted(self._travellers, key=lambda t: (t in self._stuck, t.thread.name))
        for traveller, lock in self._stuck.items():
            lock.holder = next((t for t in inside if t is not traveller), traveller).thread
            if call := traveller.thread.call:
                call.within = self._stack_of(traveller.ident)
        self._on_deadlock()

    def _host_guest(self, serve: Callable[[], int]) -> int:
        """Serve a thread that the library started, on a simulated thread made for this call."""
        results: SimpleQueue[int] = SimpleQueue()

        def visit() -> None:
            results.put(serve())

        self._arrivals.put(partial(self._scheduler.spawn, visit, "a thread of the library"))
        with self._mutex:
            self._guests += 1
        self._start_watchdog()
        try:
            while not self._scheduler.stopped:
                try:
                    return results.get(timeout=0.1)
                except Empty:
                    continue
            return ZeResult.DEVICE_LOST
        finally:
            with self._mutex:
                self._guests -= 1

    def _start_watchdog(self) -> None:
        with self._mutex:
            if self._watched:
                return
            self._watched = True
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def _watch(self) -> None:
        scheduler = self._scheduler
        crossed = looks = naps = 0
        while True:
            time.sleep(_LOOK_S)
            traveller = self._outside
            if traveller is None or crossed != self._crossed:
                crossed, looks, naps = self._crossed, 0, 0
            else:
                # One nap may be a wait for the interpreter's lock, which we hold while we look.
                looks, naps = looks + 1, naps + 1 if traveller.is_asleep() else 0
            with self._mutex:
                if scheduler.stopped or (len(scheduler.threads) == 1 and not self._guests):
                    self._watched = False
                    return
                is_stuck = naps >= 2 or looks >= _LOOKS_AT_A_SPINNER
                if (
                    traveller
                    and is_stuck
                    and (self._outside, self._crossed) == (traveller, crossed)
                ):
                    turn = traveller.turn = threading.Event()
                    self._outside, self._watched = None, False
                    break
        self._stand_in(traveller)
        turn.set()

    def _stand_in(self, traveller: _Traveller) -> None:
        lock = self._stuck[traveller] = Lock(self._scheduler, "a lock in native code", 0)
        try:
            self._scheduler.block(lock)
        except BaseException as error:
            self._stuck.pop(traveller, None)
            traveller.error = error
