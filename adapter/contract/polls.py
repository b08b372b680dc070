"""A polling loop whose queries never reach the driver, which so cannot see that it is endless."""

from functools import partial

from adapter.api.types import EventStatus, QueueInfo
from adapter.contract import rules
from adapter.contract.records import Record, Role
from l0sim import Machine


class PollCheck:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._driver_calls = 0

    def judge(self, record: Record) -> None:
        if record.role is Role.QUEUE_QUERY:
            says_pending = record.operand == QueueInfo.EMPTY and not record.result
        else:
            status = record.result
            says_pending = isinstance(status, EventStatus) and status is not EventStatus.COMPLETE
        if says_pending:
            earlier, self._driver_calls = self._driver_calls, self._machine.ze.calls.total()
            if earlier == self._driver_calls:
                if record.observed:
                    # Else only its driver calls take time, and the device would stand still.
                    self._machine.scheduler.spend(self._machine.profile.costs.adapter_call_ns)
                self._machine.note_futile_poll(partial(self._report, record))

    def _report(self, record: Record, polls: int) -> None:
        self._machine.findings.add(
            rules.ENDLESS_POLLING,
            record.call,
            f"{record.call} is polled without end",
            "The adapter answers without asking the driver, and submits nothing.",
            f"The run was ended after {polls:,} polls in which nothing changed.",
            objects=[record.subject],
        )
