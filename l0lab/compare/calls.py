"""The driver calls of a run, in a form that can be compared with another adapter's."""

import inspect
from collections.abc import Callable
from enum import Enum
from functools import cache
from itertools import groupby
from typing import NamedTuple

from adapter import Ur
from l0lab.results.run import Run
from l0lab.running.child import in_child_if_needed
from l0lab.running.setup import Setup
from l0sim import FOREVER, ZE_FUNCTIONS, LaunchChange, Machine, MemoryType, Pointer, concerns_work


class DriverCall(NamedTuple):
    text: str
    """The function and all its arguments. This alone is compared."""
    under: str
    """The program's own call."""
    location: str
    at_ns: int


class Trace(NamedTuple):
    calls: list[DriverCall]
    run: Run
    is_whole: bool = True
    """False if its process died, and took its calls with it."""


def trace(run: Callable[[Setup], Run], setup: Setup) -> Trace:
    """Return the event, pool, list, queue, fence, graph and append calls of `run(setup)`."""

    def record(setup: Setup) -> Trace:
        recorder = _Recorder()
        ran = run(setup | Setup(observers=(recorder.observe,)))
        return Trace(_with_list_destroys_sorted(recorder.calls), ran)

    result = in_child_if_needed(record, setup)
    return Trace([], result, False) if isinstance(result, Run) else result


def _with_list_destroys_sorted(calls: list[DriverCall]) -> list[DriverCall]:
    """Sort each unbroken run of list destroys that one call of the program makes.

    Intel's adapters keep their lists in hash maps keyed by addresses, so the same binary gives
    another order when the driver's handles lie elsewhere. The order means nothing to the driver.
    """

    def run_of(call: DriverCall) -> tuple[str, str] | None:
        destroys = call.text.startswith("zeCommandListDestroy(")
        return (call.under, call.location) if destroys else None

    return [
        call for key, run in groupby(calls, run_of) for call in (sorted(run) if key else [*run])
    ]


class _Recorder:
    """Driver objects are named in the order of their making, so equal runs have equal names.

    Memory and kernels are made by calls that are left out, so they are named by first use.
    """

    def __init__(self) -> None:
        self.calls: list[DriverCall] = []
        self._names: dict[str, dict[object, str]] = {"usm": {}, "kernel": {}}

    def observe(self, machine: Machine, ur: Ur) -> None:
        def calling(function: str, arguments: tuple[object, ...]) -> None:
            # The threads of a run that has ended are unwound in no particular order.
            is_over = machine.scheduler.stopped
            # A native call on a null handle is refused before it gets here.
            is_null = bool(arguments) and arguments[0] is None
            if concerns_work(function) and not (is_over or is_null):
                call = machine.scheduler.caller()
                text = f"{function}({', '.join(self._describe(function, arguments))})"
                now_ns = machine.scheduler.now_ns
                self.calls.append(DriverCall(text, str(call), str(call.location), now_ns))

        machine.hooks.calling.append(calling)

    def _describe(self, function: str, arguments: tuple[object, ...]) -> list[str]:
        parameters = _parameters(function)
        words = []
        for parameter, value in zip(parameters, arguments, strict=False):
            shown = self._show(value, parameter.name)
            if parameter.default is parameter.empty:
                words.append(shown)
            elif shown != self._show(parameter.default, parameter.name):
                words.append(f"{parameter.name}={shown}")
        return words

    def _show(self, value: object, name: str = "") -> str:
        if name in ("groups", "group_size") and isinstance(value, list | tuple):
            value = (*value, 1, 1)[:3]
        if isinstance(value, Pointer):
            is_usm = value.allocation.type is not MemoryType.UNKNOWN
            return self._name("usm", value) if is_usm else "pageable"
        if name == "kernel":
            return self._name("kernel", value)
        if isinstance(value, LaunchChange):
            parts = {str(index): each for index, each in value.arguments.items()}
            parts |= {key: getattr(value, key) for key in ("groups", "group_size", "offset")}
            shown = (f"{k}={self._show(part, k)}" for k, part in parts.items() if part is not None)
            return f"command {value.command}: {' '.join(shown)}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(self._show, value))}]"
        if isinstance(value, int | Enum):
            number = int(value.value if isinstance(value, Enum) else value)
            return "forever" if number == FOREVER else str(number)
        if isinstance(value, bytes):
            return f"0x{value.hex()}"
        return "a function" if callable(value) else str(value)

    def _name(self, kind: str, thing: object) -> str:
        names = self._names[kind]
        return names.setdefault(thing, f"{kind}[{len(names)}]")


@cache
def _parameters(function: str) -> list[inspect.Parameter]:
    return [*inspect.signature(ZE_FUNCTIONS[function].method).parameters.values()][1:]
