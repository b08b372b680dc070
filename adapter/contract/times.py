"""A command of a profiling queue has times once the program has seen it end."""

from adapter.api.types import QueueFlag, UrError, UrResult
from adapter.contract import rules
from adapter.contract.events import EventCheck
from adapter.contract.records import Record
from l0sim import Findings, Side


class TimesCheck:
    def __init__(self, findings: Findings, events: EventCheck) -> None:
        self._findings = findings
        self._events = events

    def judge_refusal(self, record: Record) -> None:
        """Judge a query of an event's times that failed. A reusable event has a flag of its own."""
        call, error, event = record.call, record.error, record.subject
        promise = self._events.bindings.get(event)
        if (
            isinstance(error, UrError)
            and error.result is UrResult.PROFILING_INFO_NOT_AVAILABLE
            and promise is not None
            and promise.settled
            and not (promise.captured or event.reusable)
            and QueueFlag.PROFILING_ENABLE in promise.queue.flags
        ):
            sentence = f"Its command has run on {promise.queue}, which has PROFILING_ENABLE."
            truth = Side("enqueued", promise.call, sentence=sentence)
            message = f"{call} said that the event has no times"
            self._findings.add(
                rules.QUERY_WRONG, call, message, truth, cause="no times", objects=[promise.queue]
            )
