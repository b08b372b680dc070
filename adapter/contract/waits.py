"""When a call tells the program that work is done, that work is ordered before the host.

The device knows what the host has really waited for, so luck with timing never passes the check.
"""

from collections.abc import Iterable

from adapter.api.types import EventStatus, QueueInfo
from adapter.contract import rules
from adapter.contract.promise import Promise, Watched, settle
from adapter.contract.records import Record
from l0sim import Call, Findings, Op, Rule, Side, format_bytes


class WaitCheck:
    def __init__(self, findings: Findings, watched: Watched) -> None:
        self._findings = findings
        self._watched = watched

    def judge_wait(self, record: Record) -> None:
        if op := settle(record.covered, record.call, self._watched):
            self._report(rules.WAIT_RETURNED_EARLY, record, f"{record.call} returned", op)

    def judge_status(self, record: Record) -> None:
        said_complete = record.result is EventStatus.COMPLETE
        if said_complete and (op := settle(record.covered, record.call, self._watched)):
            self._report(rules.COMPLETE_TOO_EARLY, record, f"{record.call} said COMPLETE", op)

    def judge_emptiness(self, record: Record) -> None:
        said_empty = record.operand == QueueInfo.EMPTY and record.result
        if said_empty and (op := settle(record.covered, record.call, self._watched)):
            self._report(rules.COMPLETE_TOO_EARLY, record, f"{record.call} said EMPTY", op)

    def judge_blocking(self, record: Record, promise: Promise) -> None:
        if op := settle((promise,), record.call, self._watched):
            claim = f"{record.call.function}({promise.queue}, blocking) returned"
            self._report(rules.BLOCKING_RETURNED_EARLY, record, claim, op)

    def _report(self, rule: Rule, record: Record, claim: str, op: Op) -> None:
        call, why = record.call, op.why_unordered()
        work = f"its {op.kind}" if op.call is call else f"the {op.kind} of {op.call.located}"
        ran = op.latest is not None and op.latest.ended
        written = [access for access in op.accesses if access.writes][:1]
        self._findings.add(
            rule,
            call,
            f"{claim} before {work} {'was known to have' if ran else 'had'} run",
            why if op.call is call else Side("enqueued", op.call, sentence=why),
            *(
                f"The host may now read {format_bytes(access.size)} of {access.pointer} that the "
                f"device {'need not have written' if ran else 'has yet to write'}."
                for access in written
            ),
            objects=(op.home, *(access.pointer.allocation for access in written)),
        )


def unfinished_under(promises: Iterable[Promise]) -> list[Call]:
    """Return the calls behind the work that the host is not ordered after, newest first."""
    pending = list(promises)
    visited = set(pending)
    calls: dict[Call, None] = {}
    while pending:
        promise = pending.pop()
        calls |= {op.call: None for op in promise.ops if not op.ordered_before_host}
        pending += [earlier for earlier in promise.after if earlier not in visited]
        visited.update(promise.after)
    return list(calls)
