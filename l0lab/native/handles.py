"""The UR handles that a native process holds, as the contract checks want to see them."""

import re
from typing import Any

from adapter import CommandBuffer, Context, Event, Kernel, Program, Queue, QueueFlag, UsmPool
from adapter.api.handles import Handle
from adapter.contract.ledger import Ledger
from l0lab.replay.call import Value
from l0sim import Call

_RELEASED_TO_REMEMBER = 1 << 16

KINDS: tuple[Any, ...] = (Context, Queue, Event, CommandBuffer, Program, Kernel, UsmPool)
"""Those that are followed. The real object is in the program, so the bare interface will do."""


class HeldHandles:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._held: dict[tuple[type, int], Handle] = {}
        self._released: dict[tuple[type, int], Handle] = {}

    def find(self, kind: type, address: int, call: Call) -> Any:
        """Return the handle, or None if it is unknown. One that was released draws a finding."""
        if stale := self._released.get((kind, address)):
            call.subject = call.subject or stale
            self._ledger.refuse_stale(stale, call)
        return self._held.get((kind, address))

    def reusable(self, address: int) -> Event | None:
        event = self._held.get((Event, address))
        return event if isinstance(event, Event) and event.reusable else None

    def take_up(self, kind: type, address: int, call: Call, owner: Handle | None) -> Handle:
        """Return a handle that the program gets a reference to, in the context of `owner`."""
        key = kind, address
        self._released.pop(key, None)
        handle = self._held.get(key)
        if handle is None:
            handle = self._held[key] = kind()
            if isinstance(handle, Context):
                handle.context = handle
            else:
                handle.context = owner.context if owner else _unknown_context(call)
            if isinstance(handle, Queue):
                # Unless we see it being made, only the weaker promises are known to hold.
                handle.flags = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
        return handle

    def let_go(self, kind: type, address: int) -> None:
        """Note that the program has given back its last reference."""
        self._released[kind, address] = self._held.pop((kind, address))
        if len(self._released) > _RELEASED_TO_REMEMBER:
            del self._released[next(iter(self._released))]

    def lend(self, answer: Value) -> None:
        """A query may return a handle that lives on, though the program had let it go."""
        for address in re.findall(r"0x[0-9a-f]+", answer.text):
            for kind in KINDS:
                self._released.pop((kind, int(address, 16)), None)


def _unknown_context(call: Call) -> Context:
    """Return a context that counts as kept, so that nothing in it is called a leak."""
    context = Context()  # type: ignore[abstract]
    context.held, context.origin = 1, call
    return context
