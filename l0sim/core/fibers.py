"""The stacks that host threads run on. The scheduler needs nothing but this interface."""

from collections.abc import Callable

from greenlet import getcurrent, greenlet


class Fiber:
    """A stack that runs until it resumes another one."""

    def __init__(self, body: Callable[[], "Fiber"] | None = None) -> None:
        """Wrap the caller's own stack, or make one for `body`, which returns its successor."""
        if body is None:
            self._greenlet = getcurrent()
            return

        def run() -> None:
            maker.switch()
            self._greenlet.parent = body()._greenlet

        # Any fiber may become the parent of one that ends, and greenlet forbids a loop of parents.
        maker = root = getcurrent()
        while root.parent is not None:
            root = root.parent
        self._greenlet = greenlet(run, root)
        # A greenlet inherits the recursion depth of whoever starts it, so start it from here.
        self._greenlet.switch()

    def resume(self) -> None:
        """Run this fiber. Returns when the caller's fiber is resumed in turn."""
        self._greenlet.switch()

    def abandon(self) -> None:
        """Unwind a fiber that will never be resumed, so that its `finally` blocks run now."""
        self._greenlet.parent = getcurrent()
        self._greenlet.throw()
