"""The one way from a C call to the Python driver, whichever process the caller is in."""

from collections.abc import Iterable

from l0sim.checks import rules as ze_rules
from l0sim.native import rules
from l0sim.native.calls.base import SERVED
from l0sim.native.calls.discovery import DiscoveryCalls
from l0sim.native.calls.events import EventCalls
from l0sim.native.calls.graphs import GraphCalls
from l0sim.native.calls.launches import LaunchCalls
from l0sim.native.calls.lists import ListCalls
from l0sim.native.calls.usm import MemoryCalls
from l0sim.native.process import Fault
from l0sim.spec.interface import FUNCTIONS
from l0sim.spec.types import ZeError, ZeResult


class Dispatcher(DiscoveryCalls, ListCalls, EventCalls, MemoryCalls, LaunchCalls, GraphCalls):
    def dispatch(self, number: int, slots: Iterable[int]) -> int:
        """Make a call on the current simulated thread, and return what C gets."""
        name = FUNCTIONS[number]
        thread = self._machine.scheduler.current
        thread.driver_function, thread.driver_subject = name, None
        function = SERVED.get(name)
        if function is None:
            return self._decline(name)
        try:
            return self._run(function, iter(slots))
        except ZeError as error:
            return 0 if name == "zeDriverGetDefaultContext" else error.result
        except Fault:
            result = ZeResult.INVALID_ARGUMENT
            if not self._process.ended:
                problem = "was given an address at which the program has no memory"
                self._report(ze_rules.MEM_ACCESS, problem, f"The call returned {result.name}.")
            return result

    def _decline(self, name: str) -> int:
        self._ze.calls[name] += 1
        self._report(rules.UNSUPPORTED, "is not modelled, and returned UNSUPPORTED_FEATURE")
        return ZeResult.UNSUPPORTED_FEATURE
