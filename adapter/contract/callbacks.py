"""An adapter that accepts an event's callback calls it once, and not too soon."""

from collections.abc import Callable

from adapter.api.handles import Event
from adapter.api.types import ExecutionInfo
from adapter.contract import rules
from adapter.contract.promise import Promise
from adapter.contract.promises import PromiseCheck
from adapter.contract.waits import unfinished_under
from l0sim import Call, Machine, Side

Notify = Callable[[], object]


class CallbackCheck:
    def __init__(self, machine: Machine, promises: PromiseCheck) -> None:
        self._machine = machine
        self._promises = promises
        self._uncalled: dict[Call, list[Promise]] = {}

    def register(
        self, event: Event, status: ExecutionInfo, notify: Notify, give: Callable[[Notify], None]
    ) -> None:
        """`give` the adapter a function that is judged, and then calls `notify`."""
        if not self._machine.checks:
            give(notify)
            return
        call = self._machine.scheduler.caller()
        promises = self._uncalled[call] = self._promises.of_events((event,))

        def judged() -> object:
            if self._uncalled.pop(call, None) is None:
                self._report(call, "was called again")
            elif status == ExecutionInfo.COMPLETE and (work := unfinished_under(promises)):
                unfinished = Side("enqueued", work[0], "Nothing had waited for the work of")
                self._report(call, "was called before its command had run", unfinished)
            return notify()

        try:
            give(judged)
        except BaseException:
            self._uncalled.pop(call, None)
            raise

    def report_uncalled(self) -> None:
        for call, promises in self._uncalled.items():
            if not unfinished_under(promises):
                self._report(call, "was never called, although its command has run")

    def _report(self, call: Call, problem: str, *evidence: Side) -> None:
        message = f"the callback of {call} {problem}"
        self._machine.findings.add(rules.CALLBACK, call, message, *evidence, cause=problem)
