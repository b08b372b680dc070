"""The UR handles that a native process holds, as the contract checks want to see them."""

import re
from typing import Any

from adapter import Context, Event, Kernel, Program, Queue, QueueFlag
from adapter.api.handles import Handle
from adapter.contract.ledger import Ledger
from adapter.contract.promises import PromiseCheck
from l0lab.replay.call import LoggedCall
from l0sim import Call

_RELEASED_TO_REMEMBER = 1 << 16


class _Observed(Handle):
    """The real object is in the program, which also does the counting."""

    # Of a queue that we did not see being made, only the weaker promises are known to hold.
    flags = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE

    def retain(self) -> None: ...

    def release(self) -> None: ...


def _observed(interface: type[Handle]) -> type[_Observed]:
    return type(interface.__name__, (_Observed, interface), {})


KINDS = {kind.__name__: _observed(kind) for kind in (Context, Queue, Event, Program, Kernel)}
"""By the word that stands for them in UR's names, as in `hQueue` and `urQueueRetain`."""


class HeldHandles:
    def __init__(self, ledger: Ledger, promises: PromiseCheck) -> None:
        self._ledger = ledger
        self._promises = promises
        self._held: dict[tuple[str, int], _Observed] = {}
        self._released: dict[tuple[str, int], _Observed] = {}

    def find(self, kind: str, address: int, call: Call) -> Any:
        """Return the handle, or None if it is unknown. One that was released draws a finding."""
        if stale := self._released.get((kind, address)):
            call.subject = call.subject or stale
            self._ledger.refuse_stale(stale, call)
        return self._held.get((kind, address))

    def hand_out(self, kind: str, address: int, call: Call, owner: Any) -> Any:
        """Note a reference to something in the context of `owner`, which may be unknown."""
        key = kind, address
        self._released.pop(key, None)
        handle: Any = self._held.get(key)
        if handle is None:
            handle = self._held[key] = KINDS[kind]()
            if kind == "Context":
                handle.context = handle
            else:
                handle.context = owner.context if owner else _unknown_context(call)
        return self._ledger.hand_out(handle, call)

    def take_back(self, kind: str, address: int, call: Call) -> None:
        key = kind, address
        if handle := self._held.get(key):
            self._ledger.take_back(handle, call)
            if not handle.held:
                self._promises.forget(handle)
                self._released[key] = self._held.pop(key)
                if len(self._released) > _RELEASED_TO_REMEMBER:
                    del self._released[next(iter(self._released))]

    def lend(self, logged: LoggedCall) -> None:
        """A query may return a handle that lives on, though the program had let it go."""
        text = logged["pPropValue"].text
        for address in re.findall(r"0x[0-9a-f]+", text):
            for kind in KINDS:
                self._released.pop((kind, int(address, 16)), None)


def _unknown_context(call: Call) -> _Observed:
    """Return a context that counts as kept, so that nothing in it is called a leak."""
    context = KINDS["Context"]()
    context.held, context.origin = 1, call
    return context
