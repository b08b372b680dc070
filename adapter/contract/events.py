"""While the program holds an event, it stands for its own command and no other."""

from adapter.api.handles import Event
from adapter.api.types import EventInfo, ProfilingInfo, QueueFlag
from adapter.contract import rules
from adapter.contract.ledger import history_of
from adapter.contract.promise import Promise
from adapter.contract.records import Record
from l0sim import Evidence, Machine, Op, Side, ZeEvent, format_ns


class EventCheck:
    def __init__(self, machine: Machine) -> None:
        self.bindings: dict[Event | None, Promise] = {}
        """The latest command that gave the program each event that it holds."""
        self.holders: dict[ZeEvent, Event] = {}
        """The event that the program holds for each driver event."""
        self.imported: dict[Event, ZeEvent] = {}
        self._machine = machine
        self._findings = machine.findings
        if machine.checks:
            machine.hooks.resetting.append(self._resetting)
            machine.hooks.destroying.append(self._destroying)

    def bind(self, event: Event, promise: Promise, has_signal: bool) -> None:
        if earlier := self.bindings.get(event):
            promise.signal, promise.borrowed_from = earlier.signal, earlier.call
            # The event stands for both, even if two threads' calls overlapped and so are unordered.
            if not (earlier.settled or earlier.intent in promise.intent.links):
                promise.intent.links = [*promise.intent.links, earlier.intent]
        elif has_signal:
            for op in promise.controls + promise.ops[-1:]:
                if op.signal_event:
                    promise.signal = op
            if promise.signal and promise.signal.signal_event:
                self.holders[promise.signal.signal_event] = event
        self.bindings[event] = promise

    def unbind_given(self, record: Record) -> None:
        """A reusable event stands for the latest barrier that was given it."""
        if record.given is not None:
            self.forget(record.given)

    def note_import(self, record: Record) -> None:
        if isinstance(record.made, Event) and record.subject is not None:
            self.imported[record.made] = record.subject

    def forget(self, event: Event) -> None:
        self.imported.pop(event, None)
        promise = self.bindings.pop(event, None)
        if promise and promise.signal and promise.signal.signal_event:
            self.holders.pop(promise.signal.signal_event, None)

    def note_reuse(self, op: Op) -> None:
        """Judge an op that signals a held event, or resets any."""
        if op.signal_event in self.holders:
            self._recycled(op.signal_event, "gave another command")
        elif op.resets is not None:
            self._recycled(op.resets.owner, "appended a reset of")

    def judge_queue(self, record: Record) -> None:
        """Judge what a query gave as the queue of an event."""
        if record.operand != EventInfo.COMMAND_QUEUE:
            return
        call, promise = record.call, self.bindings.get(record.subject)
        own = promise and promise.queue
        if record.result is not own:
            truth: Evidence = "It has none, so that is null."
            if promise:
                truth = Side(
                    "enqueued", promise.call, sentence=f"Its command was enqueued on {own}."
                )
            message = f"{call} gave {record.result} as the event's queue"
            self._findings.add(
                rules.QUERY_WRONG, call, message, truth, cause="queue", objects=[own]
            )

    def judge_time(self, record: Record) -> None:
        """Judge what a query gave as the start or end of a command."""
        call, time_ns, promise = record.call, record.result, self.bindings.get(record.subject)
        is_the_devices = record.operand >= ProfilingInfo.COMMAND_START
        if not (is_the_devices and time_ns and promise):
            return
        signal = promise.signal
        ran = signal and signal.latest
        timer = (ran.stream.device.profile if ran else self._machine.profile).timer
        # An events-wait that the host did has no op. An event with no stamps ends at tick 1.
        if signal is None and (promise.ops or time_ns <= timer.tick_ns):
            return
        # The clock wraps, so only the distance from the enqueue can be compared.
        since_ns = (time_ns - promise.began_ns + timer.tick_ns) % (
            timer.tick_ns << timer.kernel_bits
        )
        if promise.borrowed_from and QueueFlag.PROFILING_ENABLE in promise.queue.flags:
            truth = Side("shared", promise.borrowed_from, "That event is also the event of")
        elif promise.borrowed_from:
            return
        elif signal and not (ran and ran.ended):
            sentence = "That command has not ended, so the time is an earlier command's."
            truth = Side("enqueued", promise.call, sentence=sentence)
        elif since_ns > self._machine.ze.clock.now_ns - promise.began_ns + 2 * timer.tick_ns:
            sentence = f"That command was enqueued only at {format_ns(promise.began_ns)}."
            truth = Side("enqueued", promise.call, sentence=sentence)
        else:
            return
        message = f"{call} gave {format_ns(time_ns)}, which is no time of {promise.call.located}"
        self._findings.add(rules.QUERY_WRONG, call, message, truth, cause="time")

    def _resetting(self, handle: object) -> None:
        if handle in self.holders:
            self._recycled(handle, "reset")

    def _destroying(self, handle: object) -> None:
        if handle in self.holders:
            # A context takes the events that were leaked in it along, and the leak is the fault.
            call, context = self._machine.host.current_thread.call, self.holders[handle].context
            if context.held or not (call and call.subject is context):
                self._recycled(handle, "destroyed")

    def _recycled(self, native: object, verb: str) -> None:
        # Outside a UR call, it is the program that does this to a native handle.
        if native in self.holders and (call := self._machine.host.current_thread.call):
            event = self.holders.pop(native)
            message = f"{call} {verb} {native} while the program holds it as {event}"
            self._findings.add(
                rules.EVENT_RECYCLED, call, message, *history_of(event), objects=(event, native)
            )
