"""What each handle of Intel's adapter holds: the library's own object, and the way to call it."""

from collections.abc import Sequence
from typing import Any, TypeVar

from adapter.api.handles import Context, Handle
from adapter.intel.library import Library, array

H = TypeVar("H", bound=Handle)


class Foreign:
    """An object of the library. Its references are counted there."""

    def __init__(self, ur: Library, address: int) -> None:
        self.ur = ur
        self.address = address

    def call(self, function: str, **arguments: object) -> None:
        """Make a call whose first parameter is this object."""
        self.ur(function, **self._first(function), **arguments)

    def fetch(self, function: str, output: str, **arguments: object) -> int:
        return self.ur.fetch(function, output, **self._first(function), **arguments)

    def query(self, function: str, info: int, size: int) -> int:
        return self.ur.query(function, self.address, info, size)

    def release(self, function: str, handle: Handle) -> None:
        if not handle.held:
            self.forget(handle)
        self.call(function)

    def forget(self, handle: Handle) -> None:
        del self.ur.known[handle.kind, self.address]

    def _first(self, function: str) -> dict[str, object]:
        return dict.fromkeys(self.ur.forms.get(function, ())[:1], self.address)


def handle_at(
    kind: type[H], ur: Library, address: int, context: Context | None, **fields: object
) -> H:
    """Return the handle that the program holds at `address`, or else a new one with `fields`."""
    handle: H | None = ur.known.get((kind.kind, address))
    if handle is None:
        handle = ur.known[kind.kind, address] = kind()
        vars(handle).update(fields, foreign=Foreign(ur, address), context=context or handle)
    return handle


def addresses(handles: Sequence[Any]) -> bytes | None:
    return array("P", [handle.foreign.address for handle in handles])
