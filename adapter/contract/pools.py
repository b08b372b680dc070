"""A pool outlives the memory that the program took from it."""

from collections import defaultdict

from adapter.api.handles import UsmPool
from adapter.contract import rules
from adapter.contract.ledger import Ledger
from adapter.contract.records import Record
from l0sim import Findings, Pointer, Side


class PoolCheck:
    def __init__(self, findings: Findings, ledger: Ledger) -> None:
        self._findings = findings
        self._ledger = ledger
        self._pools: dict[Pointer, UsmPool] = {}
        self._taken: defaultdict[UsmPool, dict[Pointer, None]] = defaultdict(dict)

    def note_allocation(self, record: Record) -> None:
        if record.given is not None:
            self._pools[record.result] = record.given
            self._taken[record.given][record.result] = None

    def note_free(self, record: Record) -> None:
        if record.freed and (pool := self._pools.pop(record.operand, None)):
            del self._taken[pool][record.operand]

    def judge_end(self, pool: UsmPool) -> None:
        """Judge the program's last release of `pool`."""
        left = list(self._taken.pop(pool, ()))
        for pointer in left:
            del self._pools[pointer]
        if left:
            call = pool.history[-1][1]
            others = f" and {len(left) - 1:,} more" * (len(left) > 1)
            message = f"{call} ended {pool} before {left[0]}{others} had been freed"
            made = Side("made", self._ledger.usm[left[0]][1], "That memory was taken from it by")
            self._findings.add(rules.POOL_IN_USE, call, message, made, objects=[pool])
