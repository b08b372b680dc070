"""Running one function over many items: here, on local processes or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from l0lab.running.modules import Module, importing_from
from l0sim import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_JOBS = 256
_CONNECT_S = 3
_WITHOUT_WORKERS_S = 10
_IN_FLIGHT_PER_WORKER = 4
_SAFE_PATH = "PYTHONSAFEPATH"


class Executor(ABC):
    @abstractmethod
    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        """Yield `function(item)` in the order of `items`, which may be endless.

        A few items for each worker are in flight at once, and closing the iterator cancels them.
        An exception arrives in its item's turn. The function, items and results must pickle.
        """

    def close(self) -> None:  # noqa: B027
        """Stop all work."""


@contextmanager
def open_executor(
    jobs: int = 1, scheduler: str | None = None, modules: Mapping[str, Module] | None = None
) -> Iterator[Executor]:
    """Give an executor on the Dask `scheduler`, on `jobs` processes, or else in this process.

    Dask's workers are sent the user's `modules`.
    """
    if not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs takes 1 to {MAX_JOBS}, not {jobs}")
    if scheduler is not None and jobs > 1:
        raise InputError("give either --jobs or --scheduler, not both")
    executor: Executor
    if scheduler is not None:
        executor = _Cluster(scheduler, modules or {})
    else:
        executor = _Processes(jobs) if jobs > 1 else _ThisProcess()
    with closing(executor):
        yield executor


def _in_order(
    submit: Callable[[Item], Any],
    wait: Callable[[Any], Any],
    items: Iterable[Item],
    futures: deque[Any],
    workers: int,
) -> Iterator[Any]:
    """Yield each item's result. The work that is still in flight is left in `futures`."""
    source = iter(items)
    failure = None
    while True:
        while failure is None and len(futures) < workers * _IN_FLIGHT_PER_WORKER:
            try:
                futures.append(submit(next(source)))
            except Exception as error:
                # Without workers, the earlier results would come before this error too.
                failure = error
        if not futures:
            break
        result = wait(futures[0])
        futures.popleft()
        yield result
    if failure is not None and not isinstance(failure, StopIteration):
        raise failure


class _ThisProcess(Executor):
    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        return (function(item) for item in items)


class _Pool:
    """Worker processes that end when told to, even in mid-task, and when this process dies."""

    def __init__(self, jobs: int) -> None:
        # A fork would copy the threads and locks of whatever has run here.
        context = multiprocessing.get_context("spawn")
        self._heard, self._lifeline = context.Pipe(duplex=False)
        start = self._heard, _SAFE_PATH in os.environ
        with _ignoring_this_folder():
            self._pool = ProcessPoolExecutor(jobs, context, _start_worker, start)

    def submit(self, function: Callable[[Item], Result], item: Item) -> Any:
        # A new worker inherits the mask, which covers it until it can ignore the signal.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            with _ignoring_this_folder():
                return self._pool.submit(_work, function, item)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def stop(self) -> None:
        self._lifeline.close()
        self._pool.shutdown()
        self._heard.close()


@contextmanager
def _ignoring_this_folder() -> Iterator[None]:
    """A new Python would run a `random.py` or the like that lies here, in place of its own."""
    was_set = _SAFE_PATH in os.environ
    os.environ.setdefault(_SAFE_PATH, "1")
    try:
        yield
    finally:
        if not was_set:
            del os.environ[_SAFE_PATH]


_between_tasks = threading.Lock()


def _start_worker(lifeline: Connection, had_safe_path: bool) -> None:
    def end_with_lifeline() -> None:
        lifeline.poll(None)
        # A result that is half sent would hang its reader.
        _between_tasks.acquire(timeout=1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The programs that a worker starts inherit its mask and its environment.
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    if not had_safe_path:
        os.environ.pop(_SAFE_PATH, None)
    _between_tasks.acquire()
    threading.Thread(target=end_with_lifeline, daemon=True).start()


def _work(function: Callable[[Item], Result], item: Item) -> Result:
    _between_tasks.release()
    try:
        return function(item)
    finally:
        _between_tasks.acquire()


class _Processes(Executor):
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._pools: list[_Pool] = []
        self._idle: list[_Pool] = []

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        if not self._idle:
            self._idle.append(_Pool(self._jobs))
            self._pools.append(self._idle[-1])
        pool = self._idle.pop()
        futures: deque[Any] = deque()
        try:
            submit = partial(pool.submit, function)
            yield from _in_order(submit, Future.result, items, futures, self._jobs)
        except BrokenExecutor:
            raise InputError("a worker process died; run again with --jobs 1 to see why") from None
        finally:
            # Only the end of its process stops a task that has begun.
            if futures:
                pool.stop()
            else:
                self._idle.append(pool)

    def close(self) -> None:
        for pool in self._pools:
            pool.stop()


class _Cluster(Executor):
    def __init__(self, address: str, modules: Mapping[str, Module]) -> None:
        self._modules = modules
        try:
            self._dask = import_module("distributed")
        except ImportError:
            raise InputError('--scheduler needs the extra `dask`: pip install ".[dask]"') from None
        if not address.strip():
            raise InputError("--scheduler takes an address, such as tcp://127.0.0.1:8786")
        try:
            self._client = self._dask.Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, OverflowError, RuntimeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_S)
        except TimeoutError:
            self.close()
            raise InputError(f"the Dask scheduler at {address!r} has no workers") from None

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]:
        def submit(item: Item) -> Any:
            # Dask would look for tasks and keys inside an item that it could see.
            return self._client.submit(partial(_alone, self._modules, function, item), pure=False)

        futures: deque[Any] = deque()
        try:
            workers = len(self._client.nthreads()) or 1
            yield from _in_order(submit, self._result_of, items, futures, workers)
        except (self._dask.KilledWorker, self._dask.CancelledError, OSError) as error:
            raise InputError(f"the Dask cluster lost a task: {error}") from None
        finally:
            if self._client.status == "running":
                self._client.cancel(list(futures))

    def _result_of(self, future: Any) -> Any:
        """Dask itself would wait for a new worker for ever."""
        had_workers = time.monotonic()
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=1)
            if future.status == "error":
                raise future.exception()
            if self._client.nthreads():
                had_workers = time.monotonic()
            elif time.monotonic() - had_workers > _WITHOUT_WORKERS_S:
                raise InputError("the Dask cluster has lost its last worker")

    def close(self) -> None:
        self._client.close()


_one_task = threading.Lock()


def _alone(modules: Mapping[str, Module], function: Callable[[Item], Result], item: Item) -> Result:
    """Keep a worker's threads apart: scenarios share `sys.path`, `sys.stdout` and modules."""
    with _one_task, importing_from(modules):
        return function(item)
