"""Makes a log's calls, one by one, and compares their results."""

from collections import Counter

from adapter import Ur, UrError
from l0lab.replay.call import LoggedCall
from l0lab.replay.handlers import HANDLERS
from l0lab.replay.handlers.table import Handler
from l0lab.replay.objects import Objects, Unknown
from l0lab.replay.scanner import OpenCall
from l0lab.replay.stand_ins import carries_events, stand_in
from l0lab.running import rules
from l0sim import Call, Machine

_TEARDOWN = ("urAdapterRelease", "urLoaderTearDown")
_MAX_NAMED = 5


class Player:
    def __init__(self, machine: Machine, ur: Ur, device_name: str) -> None:
        self.objects = Objects(machine, ur, device_name)
        self.calls: Counter[str] = Counter()
        self.not_modelled: Counter[str] = Counter()
        self.logged_adapter: str | None = None
        self._machine = machine
        self._ur = ur
        self._torn_down = False

    @property
    def saw_the_end(self) -> bool:
        """Whether the calls so far are those of a program that has shut down."""
        return self._torn_down or (
            "urContextRelease" in self.calls and not self.objects.held("context")
        )

    def play(self, call: LoggedCall) -> None:
        function = call.function
        self.calls[function] += 1
        handler = HANDLERS.get(function)
        if handler is None:
            self.not_modelled[function] += 1
            self._glance_at(call)
            if not (call.succeeded and carries_events(call)):
                return
            handler = stand_in
        # SYCL releases the adapters that it has no use for as it starts.
        self._torn_down = self._torn_down and function.endswith(("Release", "Free"))
        self._machine.scheduler.pinned_location = call.location
        self._replay(handler, call)

    def _replay(self, handler: Handler, call: LoggedCall) -> None:
        function, result, details = call.function, "UR_RESULT_SUCCESS", []
        try:
            handler(self.objects, call)
        except Unknown:
            self.not_modelled[function] += 1
            if call.succeeded and carries_events(call):
                self._replay(stand_in, call)
            return
        except UrError as error:
            result, details = f"UR_RESULT_ERROR_{error.result.name}", [f"Here, {error.reason}."]
        if result != call.result:
            self._machine.findings.add(
                rules.RESULT_DIFFERS,
                Call(function, None, call.location),
                f"{function} gave {result}, where the log has {call.result}",
                *details,
                cause=(result, call.result),
            )
            if not details:
                self._undo(call)

    def finish_open_call(self, call: OpenCall, notes: list[str]) -> None:
        """Say what the wait that the log ends in depends on, and try whether it can end."""
        ur, objects = self._ur, self.objects
        self._machine.scheduler.pinned_location = call.location
        on_events = call.function == "urEventWait"
        held = objects.held("event" if on_events else "queue")
        candidates = {handle: work for handle in held if (work := ur.unfinished(handle))}
        opening = f"The log ends inside {call.function} ({call.location}), before its arguments."
        if not candidates:
            notes.append(f"{opening} No logged work is outstanding, so the calls let it finish.")
            return
        named = [
            f"{handle}, which depends on {work[0].located}"
            + (f" and {len(work) - 1:,} earlier" if len(work) > 1 else "")
            for handle, work in list(candidates.items())[-_MAX_NAMED:]
        ]
        more = f"; or one of {len(candidates) - len(named):,} more" * (len(candidates) > len(named))
        notes.append(f"{opening} It may wait for {'; or '.join(named)}{more}.")
        for handle in reversed(candidates):
            if on_events:
                ur.event_wait([handle])
            else:
                ur.queue_finish(handle)
        notes.append(
            "The calls so far let that work finish on this adapter. If the program hung, look at "
            "a kernel's code, the driver or the adapter's release."
        )

    def _glance_at(self, call: LoggedCall) -> None:
        if call.function in _TEARDOWN:
            self._torn_down = "urContextCreate" in self.calls or bool(self.objects.assumed)
        elif call.function == "urPlatformGetInfo" and "over Level-Zero" in call.text:
            self.logged_adapter = "v2" if "Level-Zero V2" in call.text else "v1"

    def _undo(self, call: LoggedCall) -> None:
        """Leave no trace of a call that failed for the program and succeeded here."""
        objects = self.objects
        if carries_events(call):
            self._ur.queue_finish(objects.queue(call))
        while objects.made:
            objects.give_back(*objects.made.pop())
