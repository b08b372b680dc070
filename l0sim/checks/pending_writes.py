"""An adapter keeps an event to itself until the device has written that event's timestamp.

The destination of such a write lies in the adapter's own event, which is recycled together with
the driver's. So the write lands in the event of another command (intel/llvm #23183). A program
chooses its destinations itself, and may well signal one counter-based event over and over.
"""

from l0sim.checks import rules
from l0sim.checks.reporting import Reporter
from l0sim.device.commands import Op
from l0sim.device.hooks import Hooks
from l0sim.device.objects import Event, Handle

_WRITES_TIMES = ("timestamp", "timestamp query")


def _is_pending(write: Op) -> bool:
    if write.latest is not None:
        return not write.latest.seen
    home = write.home
    return home is not None and home.destroyed_by is None and write in home.ops


class PendingWriteCheck:
    def __init__(self, hooks: Hooks, report: Reporter) -> None:
        self._writes: dict[Event, Op] = {}
        self._report = report
        hooks.appended.append(self._appended)
        self._hooks = hooks
        self._listening = False

    def _appended(self, op: Op) -> None:
        event = op.signal_event
        if event is None:
            return
        if self._writes:
            self._end_of_use(event, f"gave {event} to another command")
        # An external event is signalled anew by each replay of its graph.
        if op.kind in _WRITES_TIMES and not (
            event.is_external or self._report.is_the_programs_own_call
        ):
            self._writes[event] = op
            if not self._listening:
                # A program with no timestamps pays nothing for its resets.
                self._listening = True
                self._hooks.resetting.append(self._resetting)
                self._hooks.destroying.append(self._destroying)

    def _resetting(self, handle: Handle) -> None:
        self._taken_back(handle, "reset")

    def _destroying(self, handle: Handle) -> None:
        self._taken_back(handle, "destroyed")

    def _taken_back(self, handle: Handle, verb: str) -> None:
        if not (self._writes and isinstance(handle, Event)):
            return
        if handle.acts_as_counter:
            self._end_of_use(handle, f"{verb} {handle}")
        else:
            self._writes.pop(handle, None)  # The rules on an event's slot have this case.

    def _end_of_use(self, event: Event, deed: str) -> None:
        write = self._writes.pop(event, None)
        if write is not None and _is_pending(write) and not self._report.is_the_programs_own_call:
            self._report(
                rules.EVENT_WRITE_PENDING,
                f"{deed} while the write of {write} is pending",
                write.why_unordered(),
                write.origin,
                "The device writes it into the adapter's event, whoever has that by then.",
                about=[event, write.home],
            )
