"""A heap checker for the Python adapters' reference-counted objects.

A destroyed object is poisoned by a change of class, so a live one pays nothing for the check. As
with freed memory, it keeps its old values and the run goes on.
"""

import sys
from typing import Any, cast

from adapter.api.handles import Handle, Heap, Part
from adapter.common import rules
from adapter.contract.ledger import history_of
from l0sim import Machine, Rule

_THE_ADAPTERS = tuple(
    f"adapter.{part}" for part in ("common.", "v1.", "v2.", "offload", "pooling.", "defects.")
)
_ALWAYS_READABLE = ("destroyed", "drop", "handle", "__class__")


class CheckedHeap(Heap):
    def __init__(self, machine: Machine) -> None:
        self._scheduler = machine.scheduler
        self._findings = machine.findings

    def free(self, handle: Handle) -> None:
        if call := self._scheduler.current.call:
            handle.history += (("destroyed", call),)
        if handle.held:
            problem = f"destroyed {handle} while the program still holds it"
            self.report(rules.FREED_WHILE_HELD, handle, problem)
        try:
            handle.destroy()
        finally:
            handle.destroyed = True
            for part in handle.parts:
                part.__class__ = _POISONED[type(part)]
            handle.__class__ = _POISONED[type(handle)]

    def read_freed(self, owner: Handle, what: str) -> None:
        self.report(rules.STALE_READ, owner, f"read {what} of {owner}, which its release freed")

    def report(self, rule: Rule, handle: Handle, problem: str) -> None:
        # The threads of a run that has ended are unwound in no particular order.
        if not self._scheduler.stopped:
            call, history = self._scheduler.caller(), history_of(handle)
            message = f"{call} {problem}"
            self._findings.add(rule, call, message, *history, cause=handle.kind, objects=[handle])


def _read(freed: Handle | Part, name: str) -> Any:
    value = object.__getattribute__(freed, name)
    if name not in _ALWAYS_READABLE and _caller_is_the_adapter():
        _report_use(freed, f"used `{name}`")
    return value


def _write(freed: Handle | Part, name: str, value: object) -> None:
    if _caller_is_the_adapter():
        _report_use(freed, f"wrote `{name}`")
    object.__setattr__(freed, name, value)


def _drop(handle: Handle) -> None:
    handle.references -= 1
    if handle.references < 0:
        problem = f"dropped the count of {handle} to {handle.references}"
        _heap_of(handle).report(rules.OVER_RELEASED, handle, problem)


def _report_use(freed: Handle | Part, use: str) -> None:
    handle = freed.handle if isinstance(freed, Part) else freed
    _heap_of(handle).report(rules.USE_AFTER_FREE, handle, f"{use} of {handle}, which is destroyed")


def _heap_of(handle: Handle) -> CheckedHeap:
    return cast(CheckedHeap, handle.context.heap)


def _caller_is_the_adapter() -> bool:
    module: str = sys._getframe(2).f_globals.get("__name__", "")
    return module.startswith(_THE_ADAPTERS) and module != __name__


class _PoisonedKinds(dict[type, Any]):
    def __missing__(self, kind: type) -> type:
        traps = {"__getattribute__": _read, "__setattr__": _write, "drop": _drop}
        self[kind] = poisoned = type(kind.__name__, (kind,), traps)
        return poisoned


_POISONED = _PoisonedKinds()
