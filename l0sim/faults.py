"""Failures that the driver is told to have."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from attrs import define

from l0sim.core.errors import InputError
from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Command, Flag
from l0sim.device.engines import Engine, Stall
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.registry import Registry
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.declaration import Needs
from l0sim.ze.functions import ZE_FUNCTIONS

_STALL, _LOST = "stall", "device-lost"
_REFUSALS = {
    "out-of-host-memory": (ZeResult.OUT_OF_HOST_MEMORY, Needs.HOST_MEMORY),
    "out-of-device-memory": (ZeResult.OUT_OF_DEVICE_MEMORY, Needs.DEVICE_MEMORY),
    # Level Zero has no result of this name, and UR's adapters map none to theirs.
    "out-of-resources": (ZeResult.UNKNOWN, Needs.RESOURCES),
    _LOST: (ZeResult.DEVICE_LOST, Needs.DEVICE),
}
_UNITS_NS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
_SYNTAX = "KIND:N or KIND:N:FUNCTION, as in out-of-host-memory:3, or stall:N or stall:N:2ms"


def _can_fail(kind: str, function: str) -> bool:
    declared = ZE_FUNCTIONS.get(function)
    return declared is not None and _REFUSALS[kind][1] in declared.declaration.needs


@define(eq=False, repr=False)
class _Fault:
    spec: str
    kind: str
    number: int
    function: str | None = None
    duration_ns: int | None = None
    passed: int = 0
    reached: bool = False

    def __repr__(self) -> str:
        return self.spec


def _parse(spec: str) -> _Fault:
    kind, _, rest = spec.partition(":")
    if kind != _STALL and kind not in _REFUSALS:
        raise InputError.unknown("kind of fault", kind, [*_REFUSALS, _STALL])
    parts = re.fullmatch(r"([1-9][0-9]{0,17})(?::(.+))?", rest)
    if parts is None:
        raise InputError(f"fault {spec!r}: write {_SYNTAX}. N counts from 1")
    fault, last = _Fault(spec, kind, int(parts[1])), parts[2]
    if last and kind == _STALL:
        time = re.fullmatch(r"([0-9]{1,9})(ns|us|ms|s)", last)
        if time is None:
            raise InputError(f"fault {spec!r}: a time is a whole number and ns, us, ms or s")
        fault.duration_ns = int(time[1]) * _UNITS_NS[time[2]]
    elif last:
        if not _can_fail(kind, last):
            valid = sorted(name for name in ZE_FUNCTIONS if _can_fail(kind, name))
            raise InputError.unknown(f"function for the fault {kind}:", last, valid)
        fault.function = last
    return fault


class Faults:
    """The faults of one machine. Get them as `Machine.faults`.

    A spec is `KIND:N`, or `KIND:N:FUNCTION` to count only that function. N counts from 1 over the
    driver calls that can fail so, which is assumed and not measured. `out-of-host-memory`,
    `out-of-device-memory` and `out-of-resources` fail that one call, the last with UNKNOWN. After
    `device-lost` no device ends any work, and all but destroys, frees and getters fail.
    `stall:N[:TIME]` stops the engine of the N-th copy, fill or kernel, for ever or for a time such
    as `2ms`.
    """

    def __init__(
        self,
        specs: Iterable[str],
        calls: Mapping[str, int],
        scheduler: Scheduler,
        executor: Executor,
        registry: Registry,
        hooks: Hooks,
    ) -> None:
        self._faults = [_parse(spec) for spec in dict.fromkeys(specs)]
        self._calls = calls
        self._scheduler = scheduler
        self._executor = executor
        self._registry = registry
        self._hooks = hooks
        self._stalls = [fault for fault in self._faults if fault.kind == _STALL]
        self._refusals = [fault for fault in self._faults if fault.kind != _STALL]
        self._loss: _Fault | None = None
        self._triggers: dict[Command, list[_Fault]] = {}
        self._stalled: dict[Engine, list[Flag]] = {}
        if self._refusals:
            hooks.calling.append(self._calling)
        if self._stalls:
            hooks.submitted.append(self._submitted)
            executor.hold = self._hold

    @contextmanager
    def during(self, spec: str) -> Iterator[None]:
        """Have a fault that counts only the calls of the block. The block need not reach it."""
        fault = _parse(spec)
        if fault.kind == _STALL:
            raise InputError(f"fault {spec!r}: a stall cannot be kept to a block")
        if self._calling not in self._hooks.calling:
            self._hooks.calling.append(self._calling)
        self._refusals.append(fault)
        try:
            yield
        finally:
            self._refusals.remove(fault)

    @property
    def unreached(self) -> list[str]:
        """The faults that were asked for and have not happened."""
        return [fault.spec for fault in self._faults if not fault.reached]

    @property
    def device_lost(self) -> bool:
        """Whether it is, to the running thread's process."""
        return self._scheduler.current.tenant.lost_to is not None

    @property
    def points(self) -> dict[str, int]:
        """For each kind, the highest N at which this run could have had that fault."""
        points = {
            kind: sum(count for name, count in self._calls.items() if _can_fail(kind, name))
            for kind in _REFUSALS
        }
        return {**points, _STALL: self._executor.work_submitted}

    def _calling(self, function: str, _: object) -> None:
        if self._loss is not None:
            self._lose_device()  # This process may have started since.
            return
        due = None
        for fault in self._refusals:
            if fault.function in (None, function) and _can_fail(fault.kind, function):
                fault.passed += 1
                if fault.passed == fault.number and (due is None or fault.kind == _LOST):
                    due = fault
        if due is None:
            return
        due.reached = True
        if due.kind == _LOST:
            self._loss = due
            self._lose_device()
        else:
            raise ZeError(_REFUSALS[due.kind][0], f"{function} met the fault {due}")

    def _lose_device(self) -> None:
        for thread in self._scheduler.threads:
            if not thread.tenant.lost_to:
                cause = f"the fault {self._loss}"
                self._executor.lose(thread.tenant, cause, self._registry.streams())

    def _submitted(self, command: Command) -> None:
        number = self._executor.work_submitted
        is_counted = command.op.is_work and not command.op.on_host
        if is_counted and (due := [fault for fault in self._stalls if fault.number == number]):
            self._triggers[command] = due

    def _hold(self, command: Command) -> Flag | None:
        engine, executor = command.stream.engine, self._executor
        for fault in self._triggers.pop(command, ()):
            fault.reached = True
            flag = Flag(Stall(engine, fault.spec))
            self._stalled.setdefault(engine, []).append(flag)
            if fault.duration_ns is not None:
                # It counts as running, so that polling through it is not taken for a hang.
                executor.running += 1
                end_ns = self._scheduler.now_ns + fault.duration_ns
                self._scheduler.at(end_ns, partial(self._end_stall, flag))
        return next((flag for flag in self._stalled.get(engine, ()) if not flag.is_set), None)

    def _end_stall(self, flag: Flag) -> None:
        self._executor.running -= 1
        self._executor.set_flag(flag, None)
