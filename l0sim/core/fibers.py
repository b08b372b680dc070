"""The stacks that host threads run on. The scheduler needs nothing but the interface `Fiber`."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import cast

from greenlet import GreenletExit, getcurrent, greenlet

_UNWIND_S = 0.2
_PER_THREAD = threading.local()


class Fiber(ABC):
    """A stack that runs until it resumes another one."""

    @abstractmethod
    def __init__(self, body: Callable[[], "Fiber"] | None = None) -> None:
        """Wrap the caller's own stack, or make one for `body`, which returns its successor."""

    @abstractmethod
    def resume(self, caller: "Fiber") -> None:
        """Run this fiber. Returns when `caller` is resumed in turn."""

    @abstractmethod
    def abandon(self) -> None:
        """Unwind a fiber that will never be resumed, so that its `finally` blocks run now."""


class GreenletFiber(Fiber):
    def __init__(self, body: Callable[[], Fiber] | None = None) -> None:
        if body is None:
            self._greenlet = getcurrent()
            return

        def run() -> None:
            maker.switch()
            self._greenlet.parent = cast(GreenletFiber, body())._greenlet

        maker = getcurrent()
        # Any fiber may become the parent of one that ends, and greenlet forbids a loop of parents.
        self._greenlet = greenlet(run, _root())
        _starter().switch(self._greenlet)

    def resume(self, caller: Fiber) -> None:
        self._greenlet.switch()

    def abandon(self) -> None:
        self._greenlet.parent = getcurrent()
        self._greenlet.throw()


def _root() -> greenlet:
    root = getcurrent()
    while root.parent is not None:
        root = root.parent
    return root


def _starter() -> greenlet:
    """Return what starts this OS thread's greenlets.

    A greenlet begins as deep in the stack as whoever starts it, so threads must not start threads.
    """

    def start_each(new: greenlet) -> None:
        while True:
            new = new.switch()

    if not hasattr(_PER_THREAD, "starter"):
        _PER_THREAD.starter = greenlet(start_each, _root())
    return cast(greenlet, _PER_THREAD.starter)


class OsFiber(Fiber):
    """An OS thread that runs only in its turn. It is slower, but native code can tell it apart.

    Another OS thread may wait for the turn in its place.
    """

    def __init__(self, body: Callable[[], Fiber] | None = None) -> None:
        self._turn = threading.Semaphore(0)
        self._abandoned = False
        if body is None:
            self.os_thread = threading.current_thread()
        else:
            self.os_thread = threading.Thread(target=self._run, args=(body,), daemon=True)
            self.os_thread.start()

    def resume(self, caller: Fiber) -> None:
        assert isinstance(caller, OsFiber)
        self._turn.release()
        caller._turn.acquire()
        if caller._abandoned:
            raise GreenletExit

    def abandon(self) -> None:
        self._abandoned = True
        self._turn.release()
        # It may need a real lock from a thread that is unwound after it.
        self.os_thread.join(_UNWIND_S)

    def _run(self, body: Callable[[], Fiber]) -> None:
        self._turn.acquire()
        if not self._abandoned:
            successor = cast(OsFiber, body())
            if not self._abandoned:
                successor._turn.release()
