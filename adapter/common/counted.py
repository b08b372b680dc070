"""Reference counts, and a heap checker for the objects that have one.

A destroyed object is poisoned by a change of class, so a live one pays nothing for the check. As
with freed memory, it keeps its old values and the run goes on.
"""

import sys
from abc import abstractmethod
from typing import TYPE_CHECKING, Any

from adapter.api.handles import Handle
from adapter.common import rules
from adapter.contract.ledger import history_of, note
from l0sim import Rule

if TYPE_CHECKING:
    from adapter.common.context import Context

_ABOVE_THE_ADAPTER = ("adapter.api.", "adapter.contract.", "adapter.sycl.", __name__)


class Counted(Handle):
    """An object that ends when its last reference is dropped. It starts with one."""

    context: "Context"
    references = 1
    destroyed = False
    """Like a weak pointer, this may be read at any time."""

    def hold(self) -> None:
        self.references += 1

    def drop(self) -> None:
        self.references -= 1
        if self.references or self.destroyed:
            return
        machine = self.context.backend.machine
        if machine.checks:
            if call := machine.scheduler.current.call:
                note(self, "destroyed", call)
            if self.held:
                problem = f"destroyed {self} while the program still holds it"
                self._report(rules.FREED_WHILE_HELD, problem)
        try:
            self.destroy()
        finally:
            self.destroyed = True
            if machine.checks:
                self.__class__ = _POISONED[type(self)]

    def retain(self) -> None:
        """Take a reference for the program."""
        self.hold()

    def release(self) -> None:
        """Drop a reference of the program's."""
        self.drop()

    def reference_count(self) -> int:
        return self.references

    @abstractmethod
    def destroy(self) -> None: ...

    def _report(self, rule: Rule, problem: str) -> None:
        machine = self.context.backend.machine
        # The threads of a run that has ended are unwound in no particular order.
        if not machine.scheduler.stopped:
            call = machine.scheduler.caller()
            message = f"{call} {problem}"
            machine.findings.add(rule, call, message, *history_of(self), cause=self.kind)


class _Poisoned(Counted):
    def __getattribute__(self, name: str) -> Any:
        value = object.__getattribute__(self, name)
        if name not in ("destroyed", "drop", "__class__") and _caller_is_the_adapter():
            self._report(rules.USE_AFTER_FREE, f"used `{name}` of {self}, which is destroyed")
        return value

    def __setattr__(self, name: str, value: object) -> None:
        if _caller_is_the_adapter():
            self._report(rules.USE_AFTER_FREE, f"wrote `{name}` of {self}, which is destroyed")
        object.__setattr__(self, name, value)

    def drop(self) -> None:
        self.references -= 1
        if self.references < 0:
            self._report(rules.OVER_RELEASED, f"dropped the count of {self} to {self.references}")


def _caller_is_the_adapter() -> bool:
    module: str = sys._getframe(2).f_globals.get("__name__", "")
    return module.startswith("adapter.") and not module.startswith(_ABOVE_THE_ADAPTER)


class _PoisonedKinds(dict[type[Counted], type[Counted]]):
    def __missing__(self, kind: type[Counted]) -> type[Counted]:
        return self.setdefault(kind, type(kind.__name__, (_Poisoned, kind), {}))


_POISONED = _PoisonedKinds()
