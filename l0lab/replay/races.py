"""A race in a log is an error, unless something that the log lacks could order its two commands.

That takes a way round UR. Either the end of the first command can be seen from outside before the
second is enqueued, or one of the two may be held back from outside.
"""

from collections.abc import Iterable, Iterator

from attrs import define, field

from adapter.contract.records import MARKERS, Role
from adapter.ur.functions import role_of
from l0lab.replay.call import LoggedCall
from l0lab.replay.processes import Part
from l0lab.replay.stand_ins import carries_events
from l0sim import Call, Findings, Location

_SHOWS_AN_EVENT = ("urEventGetNativeHandle", "urEventSetCallback")
_RUNS_OUTSIDE = ("urEnqueueHostTaskExp", "urEnqueueNativeCommandExp")
_UNMADE_QUEUE = "the log does not show how its queue was made and used before"
_AFTER_A_BARRIER = "it may follow from the UR-BARRIER warning"


@define(eq=False)
class _Command:
    after: list["_Command"]
    held_back: str | None = None
    """Why it may wait for something that the log does not show."""
    shown: tuple[int, str] | None = None
    """From which line on its end can be seen from outside, and why."""
    barred_at: int | None = None
    """The line of the first barrier that follows it on its queue."""
    latest_barrier: int = 0


@define(eq=False)
class _Queue:
    in_order: bool = True
    outside: str | None = None
    """Why the program may use it without UR."""
    floor: list[_Command] = field(factory=list)
    """What each new command follows."""
    ends: list[_Command] = field(factory=list)
    latest_line: int = 0


def _way_round(call: LoggedCall) -> str:
    return f"{call.function} at {call.location} lets the program wait in a way that no log shows"


class RaceDoubts:
    """It reads a part only once there is a race to judge, and only as far as it must."""

    def __init__(self, part: Part, findings: Findings) -> None:
        self._unread: Iterator[LoggedCall] = iter(part)
        self._part = part
        self._findings = findings
        self._line = 0
        self._commands: dict[int, _Command] = {}
        self._events: dict[int, _Command] = {}
        self._queues: dict[int, _Queue] = {}
        self._any_way_round: str | None = None
        self._records = False

    def __call__(self, earlier: Call, later: Call) -> str | None:
        """Return why the work of two calls may be ordered after all."""
        places = (call.location for call in (earlier, later))
        lines = sorted(place.line for place in places if isinstance(place, Location))
        while self._line < lines[1] and (call := next(self._unread, None)):
            self._line = call.location.line
            if call.succeeded:
                self._read(call)
        first, second = map(self._commands.get, lines)
        # What is recorded runs later, and not where its call stands.
        if first is None or second is None or self._records:
            return self._any_way_round
        if first.shown and first.shown[0] <= lines[1]:
            return first.shown[1]
        if first.barred_at and first.barred_at <= second.latest_barrier and self._barrier_warned():
            return _AFTER_A_BARRIER
        return first.held_back or second.held_back

    def _barrier_warned(self) -> bool:
        return any((f.rule, f.severity) == ("UR-BARRIER", "warning") for f in self._findings)

    def _read(self, call: LoggedCall) -> None:
        function = call.function
        if function in ("urQueueCreate", "urQueueCreateWithNativeHandle"):
            outside = self._doubt(_way_round(call)) if function != "urQueueCreate" else None
            self._queues[call["phQueue"].target.number] = _Queue(_is_in_order(call), outside)
        elif function == "urQueueGetNativeHandle":
            queue = self._queue(call)
            queue.outside = queue.outside or self._doubt(_way_round(call))
            self._show(queue.ends, _way_round(call))
        elif function in _SHOWS_AN_EVENT:
            self._show(filter(None, [self._events.get(call["hEvent"].number)]), _way_round(call))
        elif function == "urEventCreateWithNativeHandle":
            imported = _Command([], self._doubt(_way_round(call)))
            self._events[call["phEvent"].target.number] = imported
        elif role_of(function) is Role.CAPTURE_START:
            self._records = True
        elif function == "urQueueFinish":
            self._note_overlap(call, self._queue(call))
        elif carries_events(call):
            self._enqueue(call, self._queue(call))

    def _enqueue(self, call: LoggedCall, queue: _Queue) -> None:
        waits = call["phEventWaitList"].items
        covers_queue = role_of(call.function) in MARKERS and not waits
        after = [*filter(None, (self._events.get(each.number) for each in waits)), *queue.floor]
        command = self._commands[self._line] = _Command(after + queue.ends * covers_queue)
        outside = self._doubt(_way_round(call)) if call.function in _RUNS_OUTSIDE else queue.outside
        command.held_back = outside or next(
            filter(None, (c.held_back for c in command.after)), None
        )
        command.latest_barrier = max((each.latest_barrier for each in command.after), default=0)
        is_barrier = role_of(call.function) is Role.BARRIER and not queue.in_order
        if is_barrier:
            command.latest_barrier = self._line
            for each in _unmarked(command.after, "barred_at"):
                each.barred_at = self._line
        if queue.in_order or is_barrier:
            queue.floor = [command]
        if queue.in_order or covers_queue:
            queue.ends = []
        queue.ends.append(command)
        if (output := call.get("phEvent")) and not output.is_null:
            self._events[output.target.number] = command
        if outside:
            self._show([command], outside)
        self._note_overlap(call, queue)

    def _note_overlap(self, call: LoggedCall, queue: _Queue) -> None:
        """The log does not say which of two overlapping calls on one queue took effect first."""
        if 0 < call.began < queue.latest_line:
            why = f"{call.function} at {call.location} overlaps another thread's call on its queue"
            self._show(queue.ends[-2:], why)
        queue.latest_line = self._line

    def _queue(self, call: LoggedCall) -> _Queue:
        address = call["hQueue"].number
        if address not in self._queues:
            made = self._part.queue_from_before(address)
            in_order = made is None or _is_in_order(made)
            self._queues[address] = _Queue(in_order, self._doubt(_UNMADE_QUEUE))
        return self._queues[address]

    def _show(self, commands: Iterable[_Command], why: str) -> None:
        self._doubt(why)
        for command in _unmarked(commands, "shown"):
            command.shown = self._line, why

    def _doubt(self, why: str) -> str:
        self._any_way_round = self._any_way_round or why
        return why


def _is_in_order(creation: LoggedCall) -> bool:
    return "OUT_OF_ORDER" not in creation.text


def _unmarked(commands: Iterable[_Command], mark: str) -> Iterator[_Command]:
    """Yield those and all before them that lack `mark`, which the caller then sets."""
    pending = list(commands)
    while pending:
        if getattr(command := pending.pop(), mark) is None:
            yield command
            pending += command.after
