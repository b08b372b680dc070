"""Makes a log's calls, one by one, and compares their results."""

from collections import Counter
from contextlib import suppress

from adapter import Ur, UrError, UrResult
from adapter.contract.records import Role
from adapter.contract.usm import OutOfRange
from adapter.ur.functions import role_of
from l0lab.replay.call import LoggedCall
from l0lab.replay.handlers.table import HANDLERS, Handler
from l0lab.replay.objects import Objects, Unknown
from l0lab.replay.processes import Part
from l0lab.replay.scanner import OpenCall
from l0lab.replay.stand_ins import carries_events, carries_sync_points, stand_in
from l0lab.replay.traits import may_change_order
from l0lab.running import rules
from l0sim import Call, Location, Machine

_TEARDOWN = ("urAdapterRelease", "urLoaderTearDown")
_MAX_NAMED = 5


class Player:
    def __init__(self, machine: Machine, ur: Ur, device_name: str, part: Part) -> None:
        self.objects = Objects(machine, ur, device_name, part)
        self.calls: Counter[str] = Counter()
        self.not_modelled: Counter[str] = Counter()
        self.unmade: dict[str, Location] = {}
        """The first of each kind of call that mattered to the program, and was not made here."""
        self._machine = machine
        self._ur = ur
        self._torn_down = False

    @property
    def saw_the_end(self) -> bool:
        """Whether the calls so far are those of a program that has shut down.

        A released context does not show that, as its events and queues may be released after it.
        """
        return self._torn_down or ("urContextRelease" in self.calls and self.objects.all_given_back)

    def play(self, call: LoggedCall) -> None:
        function = call.function
        self.calls[function] += 1
        self._machine.scheduler.pinned_location = call.location
        handler = HANDLERS.get(function)
        if handler is None:
            self.not_modelled[function] += 1
            if function in _TEARDOWN:
                self._torn_down = (
                    "urContextCreate" in self.calls or self.objects.assumed.total() > 0
                )
            self._do_without(call)
            return
        # SYCL releases the adapters that it has no use for as it starts.
        self._torn_down = self._torn_down and role_of(function) in (Role.RELEASE, Role.FREE)
        self._replay(handler, call)

    def _do_without(self, call: LoggedCall) -> None:
        """Keep what later calls rely on of one that worked for the program and is not made here."""
        if not call.succeeded:
            return
        self.objects.note_unmade(call)
        if may_change_order(call.function):
            self.unmade.setdefault(call.function, call.location)
        if carries_events(call) or carries_sync_points(call):
            with suppress(Unknown, UrError):
                stand_in(self.objects, call)

    def _replay(self, handler: Handler, call: LoggedCall) -> None:
        function, result, details = call.function, "UR_RESULT_SUCCESS", []
        self.objects.made.clear()
        try:
            handler(self.objects, call)
        except Unknown:
            self.not_modelled[function] += 1
            self._do_without(call)
            return
        except UrError as error:
            if isinstance(error, OutOfRange) and self._has_reported(error):
                # Intel's adapters do not look at the range, so the log has SUCCESS.
                self._do_without(call)
                return
            result, details = f"UR_RESULT_ERROR_{error.result.name}", [f"Here, {error.reason}."]
            if call.succeeded:
                self.unmade.setdefault(function, call.location)
            # A stand-in would report the same released handle again.
            if error.result in (UrResult.INVALID_EVENT, UrResult.INVALID_QUEUE):
                self.objects.note_unmade(call)
            else:
                self._do_without(call)
        if result != call.result:
            self._machine.findings.add(
                rules.RESULT_DIFFERS,
                Call(function, None, call.location),
                f"{function} gave {result}, where the log has {call.result}",
                *details,
                cause=(result, call.result),
            )
            if not details:
                with suppress(UrError):
                    self._undo(call)

    def _has_reported(self, error: OutOfRange) -> bool:
        return self._machine.blocks.is_on and error.access.pointer.allocation.blocks is not None

    def finish_open_call(self, call: OpenCall, notes: list[str], sees_all: bool) -> None:
        """Say what the wait that the log ends in depends on, and try whether it can end.

        Unless the replay `sees_all` that came before, an end proves nothing.
        """
        ur, objects = self._ur, self.objects
        self._machine.scheduler.pinned_location = call.location
        on_events = call.function == "urEventWait"
        held = objects.held("event" if on_events else "queue")
        opening = f"The log ends inside {call.function} ({call.location}), before its arguments."
        if not self._machine.checks:
            candidates = held
            notes.append(f"{opening} Without the checks, what it may wait for is unknown.")
        elif outstanding := {handle: work for handle in held if (work := ur.unfinished(handle))}:
            candidates = list(outstanding)
            notes.append(f"{opening} It may wait for {_listing(outstanding)}.")
        else:
            outcome = ", so the calls let it finish" * sees_all
            notes.append(f"{opening} No logged work is outstanding{outcome}.")
            return
        if objects.capturing:
            notes.append("A graph is being captured, so the wait was not tried.")
            return
        try:
            for handle in reversed(candidates):
                if on_events:
                    ur.event_wait([handle])
                else:
                    ur.queue_finish(handle)
        except UrError as error:
            notes.append(f"On this adapter that wait fails with {error.result.name}.")
            return
        if sees_all:
            notes.append(
                "The calls so far let that work finish on this adapter. If the program hung, look "
                "at a kernel's code, the driver or the adapter's release."
            )

    def _undo(self, call: LoggedCall) -> None:
        """Leave no trace of a call that failed for the program and succeeded here."""
        objects = self.objects
        if carries_events(call):
            self._ur.queue_finish(objects.queue(call))
        while objects.made:
            objects.give_back(*objects.made.pop())


def _listing(outstanding: dict[object, list[Call]]) -> str:
    named = [
        f"{handle}, which depends on {work[0].located}"
        + (f" and {len(work) - 1:,} earlier" if len(work) > 1 else "")
        for handle, work in list(outstanding.items())[-_MAX_NAMED:]
    ]
    if more := len(outstanding) - len(named):
        named.append(f"one of {more:,} more")
    return "; or ".join(named)
