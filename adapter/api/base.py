"""What every UR entry point shares: its count, its cost and the checks on its handles."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from enum import IntEnum, IntFlag
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from adapter.api.handles import Backend, Device, Event, Handle, Queue
from adapter.api.types import Crash, NullDereference, UrError, UrResult
from adapter.contract import rules
from adapter.contract.ledger import H, Ledger
from adapter.contract.promises import PromiseCheck
from adapter.steps import Steps
from l0sim import Call, Gate, Holdings, Machine, Pointer, Where, ZeError, ZeResult, format_bytes

_FROM_DRIVER = {
    ZeResult.INVALID_NULL_HANDLE: UrResult.INVALID_NULL_HANDLE,
    ZeResult.INVALID_NULL_POINTER: UrResult.INVALID_VALUE,
    ZeResult.INVALID_SIZE: UrResult.INVALID_VALUE,
    ZeResult.UNSUPPORTED_SIZE: UrResult.INVALID_VALUE,
    ZeResult.INVALID_ENUMERATION: UrResult.INVALID_VALUE,
    ZeResult.INVALID_SYNCHRONIZATION_OBJECT: UrResult.INVALID_EVENT,
    ZeResult.INVALID_COMMAND_LIST_TYPE: UrResult.INVALID_OPERATION,
    ZeResult.INVALID_NATIVE_BINARY: UrResult.INVALID_BINARY,
    ZeResult.INVALID_GROUP_SIZE_DIMENSION: UrResult.INVALID_WORK_GROUP_SIZE,
}

LISTS = (list, tuple)

E = TypeVar("E", bound=IntEnum)
F = TypeVar("F", bound=IntFlag)


class UrBase:
    """The state under the groups of entry points."""

    def __init__(self, machine: Machine, backend: Backend) -> None:
        self.adapter = backend.name
        self.calls: Counter[str] = Counter()
        """How often each function was called, by its real name."""
        self.layer_steps = Steps()
        """What the chosen defects replace in the layers above UR."""
        self._machine = machine
        self._checks = machine.checks
        self._on_return = machine.hooks.returned
        self._scheduler = machine.scheduler
        self._call_ns = machine.profile.costs.adapter_call_ns
        self._backend = backend
        self._discovery = Gate(machine.scheduler, "the discovery of devices")
        holdings = Holdings(
            cleanup_interval=backend.cleanup_interval, lends_events=backend.lends_events
        )
        machine.judge_growth_against(holdings)
        self._ledger = Ledger(machine.findings, holdings, machine.checks)
        self._promises = PromiseCheck(machine)

    def finish(self, under_sycl: bool = False) -> None:
        """End a program that ran to its end: join its threads, and report what it leaked.

        What a SYCL runtime caches is no leak, if the calls were made `under_sycl`.
        """
        self._machine.join_threads()
        if not self._machine.faults.device_lost:
            self._promises.order.report_lost_work()
        self._machine.finish(self._ledger.report_leaks(under_sycl) if self._checks else ())

    def unfinished(self, handle: Event | Queue) -> list[Call]:
        """Return the calls whose work a wait for `handle` would still have to see end.

        Only the checks know that. Without them the answer is empty.
        """
        promises = self._promises
        if isinstance(handle, Queue):
            return promises.unfinished(promises.of_queue(handle))
        return promises.unfinished(promises.of_events((handle,)))

    def holds_usm(self, pointer: Pointer) -> bool:
        """Return whether the program has yet to free it. The driver may keep it for longer."""
        return pointer in self._ledger.usm

    @property
    def _call(self) -> Call:
        call = self._scheduler.current.call
        assert call is not None
        return call

    def _check(self, handle: object, wanted: type[Handle] | type[Device]) -> None:
        if not isinstance(handle, wanted):
            noun = wanted.__name__.lower()
            if handle is None:
                raise UrError(UrResult.INVALID_NULL_HANDLE, f"the {noun} is null")
            raise TypeError(f"{self._call.function} wants a UR {noun}, not {handle!r}")
        if isinstance(handle, Handle) and not handle.held:
            raise self._ledger.refuse_stale(handle, self._call)

    def _check_pointer(self, pointer: object) -> None:
        if not isinstance(pointer, Pointer):
            if pointer is None:
                raise UrError(UrResult.INVALID_NULL_POINTER, "a pointer is null")
            raise TypeError(
                f"{self._call.function} wants a pointer from a USM allocation or from "
                f"host.malloc, not a value of type {type(pointer).__name__}"
            )

    def _check_range(self, size: int, pointer: Pointer) -> None:
        if size <= 0:
            raise UrError(UrResult.INVALID_SIZE, f"the size is {size}")
        if not pointer.fits(size):
            reason = f"{format_bytes(size)} at {pointer} reach outside the allocation"
            raise UrError(UrResult.INVALID_SIZE, reason)

    def _member(self, enumeration: type[E], value: int) -> E:
        try:
            return enumeration(value)
        except ValueError:
            reason = f"{value!r} is no {enumeration.__name__}"
            raise UrError(UrResult.INVALID_ENUMERATION, reason) from None

    def _bits(self, flags: type[F], value: int) -> F:
        if int(value) & ~sum(flags):
            reason = f"{value:#x} holds bits that are no {flags.__name__}"
            raise UrError(UrResult.INVALID_ENUMERATION, reason)
        return flags(value)

    def _hand_out(self, handle: H) -> H:
        return self._ledger.hand_out(handle, self._call)

    def _retain(self, handle: Handle, wanted: type) -> None:
        self._check(handle, wanted)
        self._hand_out(handle).retain()

    def _release(self, handle: Handle, wanted: type) -> None:
        self._check(handle, wanted)
        self._ledger.take_back(handle, self._call)
        if self._checks and not handle.held:
            self._promises.forget(handle)
        handle.release()


U = TypeVar("U", bound=UrBase)
P = ParamSpec("P")
R = TypeVar("R")


def entry(
    function: str,
) -> Callable[[Callable[Concatenate[U, P], R]], Callable[Concatenate[U, P], R]]:
    """Make a method the UR entry point called `function`."""

    def decorate(method: Callable[Concatenate[U, P], R]) -> Callable[Concatenate[U, P], R]:
        # With `self` left among the arguments, passing them on copies nothing.
        @wraps(method)
        def call(*args: Any, **kwargs: Any) -> R:
            self: UrBase = args[0]
            scheduler = self._scheduler
            where: Where | None = scheduler.pinned_location
            if where is None:
                frame = sys._getframe(1)
                # A thin layer over UR hides itself, in pytest's way, to show its caller's line.
                while "__tracebackhide__" in frame.f_globals and frame.f_back:
                    frame = frame.f_back
                where = frame.f_code.co_filename, frame.f_lineno
            subject: Any = args[1] if len(args) > 1 else None
            if type(subject) in LISTS:
                subject = subject[0] if len(subject) == 1 else _name_of_list(subject)
            thread = scheduler.current
            outer = thread.call
            thread.call = Call(function, subject, where)
            self.calls[function] += 1
            began_ns = scheduler.now_ns
            try:
                scheduler.spend(self._call_ns)
                return method(*args, **kwargs)
            except ZeError as error:
                # Most results have the same name in both APIs.
                same = UrResult.__members__.get(error.result.name, UrResult.UNKNOWN)
                raise UrError(_FROM_DRIVER.get(error.result, same), error.reason) from error
            except NullDereference as error:
                message = f"{self._call} crashed: {error}"
                ending = "A real process ends with a segmentation fault."
                self._machine.findings.add(rules.CRASH, self._call, message, ending)
                raise Crash(message) from error
            finally:
                if self._on_return:
                    for observer in self._on_return:
                        observer(function, began_ns)
                thread.call = outer

        return call

    return decorate


def _name_of_list(items: Sequence[object]) -> str | None:
    return f"{items[0]}, ..." if items else None
