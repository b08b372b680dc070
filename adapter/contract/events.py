"""While the program holds an event, it stands for its own command and no other."""

from adapter.api.handles import Event, Queue
from adapter.api.types import QueueFlag
from adapter.contract import rules
from adapter.contract.ledger import history_of
from adapter.contract.promise import Promise
from l0sim import Call, Machine, Op, ZeEvent, format_ns


class EventCheck:
    def __init__(self, machine: Machine) -> None:
        self.bindings: dict[Event, Promise] = {}
        """The latest command that gave the program each event that it holds."""
        self._machine = machine
        self._findings = machine.findings
        self._holders: dict[ZeEvent, Event] = {}
        if machine.checks:
            machine.hooks.resetting.append(self._resetting)
            machine.hooks.destroying.append(self._destroying)

    def bind(self, event: Event, promise: Promise, has_signal: bool) -> None:
        if earlier := self.bindings.get(event):
            promise.signal, promise.borrowed_from = earlier.signal, earlier.call
        elif has_signal:
            for op in promise.controls + promise.ops[-1:]:
                if op.signal_event:
                    promise.signal = op
            if promise.signal and promise.signal.signal_event:
                self._holders[promise.signal.signal_event] = event
        self.bindings[event] = promise

    def forget(self, event: Event) -> None:
        promise = self.bindings.pop(event, None)
        if promise and promise.signal and promise.signal.signal_event:
            self._holders.pop(promise.signal.signal_event, None)

    def note_op(self, op: Op) -> None:
        if op.signal_event in self._holders:
            self._recycled(op.signal_event, "gave another command")
        elif op.resets is not None:
            self._recycled(op.resets.owner, "appended a reset of")

    def check_queue(self, call: Call, event: Event, answer: Queue | None) -> Queue | None:
        """Return what a query gave as the queue of `event`, once it is checked."""
        promise = self.bindings.get(event)
        own = promise and promise.queue
        if answer is not own and self._machine.checks:
            truth = (
                f"Its command was enqueued on {own}." if own else "It has none, so that is null."
            )
            message = f"{call} gave {answer} as the event's queue"
            self._findings.add(rules.QUERY_WRONG, call, message, truth, cause="queue")
        return answer

    def check_time(self, call: Call, event: Event, time_ns: int) -> int:
        """Return what a query gave as the start or end of a command, once it is checked."""
        promise = self.bindings.get(event)
        if promise is None or promise.signal is None or not time_ns:
            return time_ns
        timer = self._machine.profile.timer
        latest = promise.signal.latest
        # The clock wraps, so only the distance from the enqueue can be compared.
        since_ns = (time_ns - promise.began_ns + timer.tick_ns) % (
            timer.tick_ns << timer.kernel_bits
        )
        if promise.borrowed_from and QueueFlag.PROFILING_ENABLE in promise.queue.flags:
            truth = f"That event is also the event of {promise.borrowed_from.located}."
        elif promise.borrowed_from:
            return time_ns
        elif latest is None or not latest.ended:
            truth = "That command has not ended, so the time is an earlier command's."
        elif since_ns > self._machine.scheduler.now_ns - promise.began_ns + 2 * timer.tick_ns:
            truth = f"That command was enqueued only at {format_ns(promise.began_ns)}."
        else:
            return time_ns
        message = f"{call} gave {format_ns(time_ns)}, which is no time of {promise.call.located}"
        self._findings.add(rules.QUERY_WRONG, call, message, truth, cause="time")
        return time_ns

    def _resetting(self, handle: object) -> None:
        if handle in self._holders:
            self._recycled(handle, "reset")

    def _destroying(self, handle: object) -> None:
        self._recycled(handle, "destroyed")

    def _recycled(self, native: object, verb: str) -> None:
        # Outside a UR call, it is the program that does this to a native handle.
        if native in self._holders and (call := self._machine.host.current_thread.call):
            event = self._holders.pop(native)
            message = f"{call} {verb} {native} while the program holds it as {event}"
            self._findings.add(rules.EVENT_RECYCLED, call, message, *history_of(event))
