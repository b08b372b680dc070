"""Calls into a library that come back even if it crashes or hangs. See also `c/guard.c`."""

import ctypes
import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from l0sim.checks import rules
from l0sim.core.errors import Hang
from l0sim.core.places import Stack
from l0sim.machine import Machine
from l0sim.native.crossings import GRACE_S, Crossings
from l0sim.native.protocol import GUARDED_SLOTS, INTERRUPT

_LOOK_S = 0.05
_Slots = ctypes.c_uint64 * GUARDED_SLOTS


class NativeCrash(Exception):
    """A signal ended a call. The library keeps its locks and is half way through a change."""

    def __init__(self, ending: signal.Signals, within: Stack | None) -> None:
        super().__init__(ending)
        self.signal = ending
        self.within = within


class Guard:
    def __init__(
        self,
        machine: Machine,
        crossings: Crossings,
        shim: ctypes.CDLL,
        latest_stack: Callable[[], Stack | None],
    ) -> None:
        self._latest_stack = latest_stack
        self._machine = machine
        self._crossings = crossings
        self._guarded_call = shim.l0sim_guarded_call
        self._guarded_call.restype = ctypes.c_int64
        self._guarded_call.argtypes = ctypes.c_void_p, ctypes.c_void_p
        self._inside: set[int] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="guard", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def call(self, address: int, arguments: Sequence[int]) -> int:
        result = self._crossings.call_out(self._enter, (address, _Slots(*arguments)))
        if result >= 0:
            return result
        scheduler = self._machine.scheduler
        if scheduler.stopped:
            raise Hang("the run has ended")
        if result != -INTERRUPT:
            raise NativeCrash(signal.Signals(-result), self._latest_stack())
        call = scheduler.caller()
        self._machine.findings.add(
            rules.HOST_DEADLOCK,
            call,
            f"{call} can never return",
            f"{scheduler.current} made no driver call in {GRACE_S:g} s of real time, and no other "
            "thread could run. It waits for a lock in native code, or spins there.",
            within=self._latest_stack(),
        )
        scheduler.fail(Hang("a call into native code never returned"))

    def _enter(self, address: int, slots: object) -> int:
        self._inside.add(thread := threading.get_ident())
        try:
            return int(self._guarded_call(address, slots))
        finally:
            self._inside.discard(thread)

    def _watch(self) -> None:
        # Looks are counted rather than seconds, so that a suspended process has not hung.
        scheduler, seen_ns, looks = self._machine.scheduler, -1, 0
        while not self._closed.wait(_LOOK_S):
            if scheduler.now_ns != seen_ns:
                seen_ns, looks = scheduler.now_ns, 0
            elif self._crossings.is_in_native_code:
                looks += 1
            if scheduler.stopped or looks * _LOOK_S >= GRACE_S:
                for thread in list(self._inside):
                    with suppress(ProcessLookupError):
                        signal.pthread_kill(thread, INTERRUPT)
