"""Checks a chosen strategy by the events that go into it and come out of it."""

import inspect
import sys
from collections.abc import Callable, Sequence

from adapter.pooling import rules
from adapter.pooling.keys import EventKey, PooledEvent
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.thread_order import Moment, ThreadOrder
from l0sim import Call, InputError, Location, Machine, Rule, ZeEvent

__tracebackhide__ = True


class CheckedStrategy(PoolStrategy):
    """Passes each call on. Without an `order`, it only refuses what is no event."""

    def __init__(
        self,
        make: Callable[[EventSource], PoolStrategy],
        machine: Machine,
        order: ThreadOrder | None,
        source: EventSource,
    ) -> None:
        super().__init__(source)
        self._machine = machine
        self._order = order
        self._lent: set[ZeEvent] = set()
        self._kept: dict[ZeEvent, tuple[Moment, str]] = {}
        """When the strategy last had to do with each event, and what it did."""
        source.on_use = self._used if order else None
        self._strategy = make(source)
        self._name = type(self._strategy).__name__

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        event = self._strategy.acquire(key, queue)
        if not isinstance(event, PooledEvent):
            # A forgotten `return` would otherwise look like a crash of the adapter.
            raise InputError(f"{self._name}.acquire returned {event!r}, not an event")
        if self._order:
            if event.ze in self._lent:
                problem = f"handed out {event.ze}, which has not been released since the last time"
                self._report(rules.EVENT_IN_USE, self._line_of_acquire(), event.ze, problem)
            self._lent.add(event.ze)
            self._take_over(self._order, event.ze, "handed out", self._line_of_acquire)
        return event

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        if self._order and event.ze in self._lent:
            self._lent.remove(event.ze)
            self._kept[event.ze] = self._order.mark(), "released"
        self._strategy.release(event, queue, internal)

    def open_queue(self, queue: object, keys: Sequence[EventKey]) -> None:
        self._strategy.open_queue(queue, keys)

    def retire_queue(self, queue: object) -> None:
        self._strategy.retire_queue(queue)

    def close(self) -> None:
        # The context's count of references orders this after all else.
        self.source.on_use = None
        self._strategy.close()

    def _used(self, event: PooledEvent, verb: str) -> None:
        """The source is about to reset or destroy `event`, or has made it."""
        if self._order is None or event.ze in self._lent:
            return
        frame = sys._getframe(2)
        line = frame.f_code.co_filename, frame.f_lineno
        self._take_over(self._order, event.ze, verb, lambda: Location(*line))
        if verb != "destroyed":
            self._kept[event.ze] = self._order.mark(), verb

    def _take_over(
        self, order: ThreadOrder, event: ZeEvent, verb: str, line: Callable[[], Location]
    ) -> None:
        if event not in self._kept:
            return
        moment, earlier = self._kept.pop(event)
        if not order.follows(moment):
            problem = (
                f"{verb} {event} on {self._machine.host.current_thread} after {moment.thread} had "
                f"{earlier} it, with no lock or atomic between them"
            )
            self._report(rules.RACE, line(), event, problem)
        order.forget(moment)

    def _line_of_acquire(self) -> Location:
        code = getattr(inspect.unwrap(self._strategy.acquire), "__code__", None)
        return Location(code.co_filename, code.co_firstlineno) if code else Location(self._name, 0)

    def _report(self, rule: Rule, line: Location, event: ZeEvent, problem: str) -> None:
        scheduler = self._machine.scheduler
        # The threads of a run that has ended are unwound in no particular order.
        if not scheduler.stopped:
            within = f"That was in {scheduler.caller().located}."
            call, message = Call(self._name, None, line), f"{self._name} {problem}"
            self._machine.findings.add(rule, call, message, within, objects=[event])
