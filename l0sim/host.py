"""What a program does on the CPU: threads, locks, time and its own view of memory."""

from collections.abc import Callable, Sequence

import numpy as np

from l0sim.checks import rules
from l0sim.checks.reporting import Reporter
from l0sim.core.calls import Call
from l0sim.core.errors import require_ran
from l0sim.core.locks import Lock
from l0sim.core.scheduler import Scheduler, Thread
from l0sim.device.commands import Command, HostStep
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.host_functions import DriverThread
from l0sim.device.memory import Access, Allocation, MemoryType, Pointer
from l0sim.device.synchronizers import Atomic, WatchedLock
from l0sim.profiles.schema import Costs


class Host:
    """The host side of a machine. Get one as `Machine.host`."""

    def __init__(
        self, scheduler: Scheduler, executor: Executor, hooks: Hooks, report: Reporter, costs: Costs
    ) -> None:
        self._scheduler = scheduler
        self._executor = executor
        self._hooks = hooks
        self._report = report
        self._costs = costs
        self._locks = 0
        self._blocks = 0

    @property
    def now_ns(self) -> int:
        """The simulated clock."""
        return self._scheduler.now_ns

    @property
    def current_thread(self) -> Thread:
        return self._scheduler.current

    def sleep(self, ns: int) -> None:
        """Let `ns` of simulated time pass."""
        if ns < 0 or 0 < ns < 1:
            raise ValueError(f"cannot sleep for {ns} ns; host.sleep counts whole nanoseconds")
        self._scheduler.block(self, self.now_ns + int(ns))

    def spawn(self, body: Callable[..., object], *args: object, name: str | None = None) -> Thread:
        """Start `body(*args)` on a new thread. An exception in it is raised in the main thread."""

        def run() -> object:
            self._tell(self._hooks.observed, thread)
            result = require_ran(body(*args), "a thread")
            self._tell(self._hooks.published, thread)
            return result

        thread = self._scheduler.spawn(run, name)
        self._tell(self._hooks.published, thread)
        return thread

    def join(self, thread: Thread) -> object:
        """Wait for `thread` to end, and return what its body returned."""
        if not isinstance(thread, Thread):
            raise TypeError(f"host.join wants one thread from host.spawn, not {thread!r}")
        if not thread.finished:
            thread.joiners.append(self._enter("join", thread))
            self._scheduler.block(thread)
        self._tell(self._hooks.observed, thread)
        return thread.result

    def lock(self, name: str | None = None) -> Lock:
        """Return a new mutex, for `with`."""
        if name is None:
            name = f"lock[{self._locks}]"
            self._locks += 1
        hooks, costs = self._hooks, self._costs
        if hooks.held_up or hooks.published or hooks.observed:
            return WatchedLock(self._scheduler, name, costs, hooks)
        return Lock(self._scheduler, name, costs.lock_ns, costs.lock_handoff_ns)

    def atomic(self, name: str, value: object = None) -> Atomic:
        """Return a new atomic variable."""
        return Atomic(self._scheduler, name, self._costs, self._hooks, value)

    def malloc(self, contents: int | bytes) -> Pointer:
        """Return pageable memory of that size, or holding those bytes. It needs no freeing."""
        size = contents if isinstance(contents, int) else len(contents)
        pointer = Pointer(Allocation(f"pageable[{self._blocks}]", MemoryType.UNKNOWN, size))
        pointer.allocation.made_at = self._scheduler.caller().where
        self._blocks += 1
        if not isinstance(contents, int):
            pointer.store(np.frombuffer(contents, np.uint8).data)
        return pointer

    def read(self, pointer: Pointer, size: int) -> bytes:
        """Return the bytes that are there now. A race with the device draws a finding."""
        self._check("read", Access(pointer, size, False))
        return pointer.view(size).tobytes()

    def write(self, pointer: Pointer, data: bytes) -> None:
        """Store `data`. A race with the device draws a finding."""
        values = np.frombuffer(data, np.uint8)
        self._check("write", Access(pointer, len(values), True))
        pointer.store(values.data)

    def touch(self, call: Call | None, accesses: Sequence[Access], function: str = "") -> int:
        """Make a step of the host in which `call` touches those bytes. Return its number."""
        order = self._executor.order
        order.step = number = order.step + 1
        if call is not None:
            step = HostStep([], None, number, number, function or call.function, call)
            step.seen, step.seen_at = True, number
            for hook in self._hooks.accessed:
                hook(step, accesses)
        return number

    def touch_as(self, host_function: Command, accesses: Sequence[Access]) -> None:
        """Take what that command touches as it runs."""
        self._executor.touch(host_function, accesses)

    def _tell(self, listeners: list[Callable[[object], None]], thread: Thread) -> None:
        for listener in listeners:
            listener(thread)

    def _enter(self, function: str, subject: object) -> Thread:
        thread = self._scheduler.current
        thread.driver_function, thread.driver_subject = function, subject
        return thread

    def _check(self, verb: str, access: Access) -> None:
        pointer, size = access[:2]
        thread = self._enter(f"host.{verb}", pointer)
        if not pointer.fits(size):
            raise IndexError(f"host.{verb} {pointer.fault(size)}")
        if problem := pointer.fault(size):
            if any(hook(None, access) for hook in self._hooks.misplaced):
                return
            self._report(rules.MEM_ACCESS, problem)
        elif pointer.allocation.type is MemoryType.DEVICE:
            self._report(rules.MEM_ACCESS, f"touches {pointer.allocation}, which is device memory")
        if isinstance(thread, DriverThread):
            self._executor.touch(thread.command, (access,))
        elif self._hooks.accessed:
            self.touch(self._scheduler.caller(), (access,), thread.driver_function)
