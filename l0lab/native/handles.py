"""The UR handles that a native process holds, as the contract checks want to see them."""

from collections import OrderedDict
from collections.abc import Iterable
from typing import Any
from weakref import WeakKeyDictionary

from adapter import Context, Event, Kernel, Queue, QueueFlag
from adapter.api.handles import Handle
from adapter.contract.ledger import Ledger
from adapter.intel.objects import Stranger
from l0sim import Call

_RELEASED_TO_REMEMBER = 1 << 16


class HeldHandles:
    """The real objects are in the program, so their bare interfaces will do."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._held: dict[int, Handle] = {}
        self._released: OrderedDict[int, Handle] = OrderedDict()
        self._queues: WeakKeyDictionary[Queue, int] = WeakKeyDictionary()
        """The address of each."""

    def find(self, kind: type, address: int, call: Call) -> Any:
        """Return the handle, or None if it is unknown. One that was released draws a finding."""
        handle = self._held.get(address)
        if isinstance(handle, kind):
            return handle
        if (stale := self._released.get(address)) and isinstance(stale, kind):
            call.subject = call.subject or stale
            self._ledger.refuse_stale(stale, call)
        return None

    def queue_at(self, address: int, event: Event) -> object:
        """Return what an answer to the query for the queue of `event` stands for.

        The program may have let that queue go, and another may have its address by now.
        """
        own = event.origin.subject
        if isinstance(own, Queue) and self._queues.get(own) == address:
            return own
        return self._held.get(address) or self._released.get(address) or Stranger(address)

    def reusable(self, address: int) -> Event | None:
        event = self._held.get(address)
        return event if isinstance(event, Event) and event.reusable else None

    def take_up(self, kind: type, address: int, call: Call, owner: Handle | None) -> Any:
        """Return a handle that the program gets a reference to, in the context of `owner`."""
        self._released.pop(address, None)
        if isinstance(known := self._held.get(address), kind):
            return known
        handle = self._held[address] = kind()
        if isinstance(handle, Context):
            handle.context = handle
        else:
            handle.context = owner.context if owner else _unknown_context(call)
        if isinstance(handle, Queue):
            self._queues[handle] = address
            # Unless we see it being made, only the weaker promises are known to hold.
            handle.flags = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
        elif isinstance(handle, Kernel):
            handle.buffers = {}
        return handle

    def let_go(self, address: int) -> None:
        """Note that the program has given back its last reference."""
        self._released[address] = self._held.pop(address)
        if len(self._released) > _RELEASED_TO_REMEMBER:
            self._released.popitem(last=False)

    def lend(self, addresses: Iterable[int]) -> None:
        """A query may return a handle that lives on, though the program had let it go."""
        for address in addresses:
            self._released.pop(address, None)

    def forget_released(self) -> None:
        self._released.clear()


def _unknown_context(call: Call) -> Context:
    """Return a context that counts as kept, so that nothing in it is called a leak."""
    context = Context()  # type: ignore[abstract]
    context.held, context.origin, context.context = 1, call, context
    return context
