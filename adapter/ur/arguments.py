"""What UR answers to an argument that is null, released, out of range or of the wrong type."""

from enum import IntEnum, IntFlag
from typing import Any, TypeVar, get_args

from adapter.api.handles import Event, Handle
from adapter.api.types import UrError, UrResult
from adapter.contract.ledger import Ledger
from adapter.contract.records import Record, Role
from adapter.contract.usm import OutOfRange
from l0sim import Pointer

LISTS = (list, tuple)

E = TypeVar("E", bound=IntEnum)
F = TypeVar("F", bound=IntFlag)


class Refusals:
    """The errors for the arguments that an entry point has found unsound."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def of_object(self, record: Record, value: object, kind: Any) -> Exception:
        """`kind` is a class, or a class or None."""
        wanted = (*get_args(kind), kind)[0]
        if isinstance(value, Handle) and isinstance(value, wanted):
            return self._ledger.refuse_stale(value, record.call)
        return wrong_kind(record.call.function, value, wanted)

    def of_list(self, record: Record, events: object) -> Exception:
        wanted = f"{record.call.function} wants a list of events"
        if record.role is not Role.WAIT:
            return TypeError(f"{wanted}, not {events!r}")
        if events is None:
            return null("the event list")
        return TypeError(f"{wanted}, such as [{events}]")

    def of_listed(self, record: Record, event: object) -> Exception:
        if event is None and record.role is not Role.WAIT:
            return UrError(UrResult.INVALID_EVENT_WAIT_LIST, "the wait list holds a null event")
        return self.of_object(record, event, Event)


def wrong_kind(function: str, value: object, wanted: type) -> Exception:
    """Return the error for a value where a pointer, a device or a handle belongs."""
    if wanted is Pointer:
        if value is None:
            return null("a pointer")
        return TypeError(
            f"{function} wants a pointer from a USM allocation or from host.malloc, "
            f"not a value of type {type(value).__name__}"
        )
    noun = wanted.__name__.lower()
    if value is None:
        return UrError(UrResult.INVALID_NULL_HANDLE, f"the {noun} is null")
    return TypeError(f"{function} wants a UR {noun}, not {value!r}")


def null(what: str) -> UrError:
    return UrError(UrResult.INVALID_NULL_POINTER, f"{what} is null")


def check_range(start: Pointer, size: int) -> None:
    if size <= 0:
        raise UrError(UrResult.INVALID_SIZE, f"the size is {size}")
    if not start.fits(size):
        raise OutOfRange(start, size)


def pattern_for(pattern: bytes, size: int) -> bytes:
    """Return the bytes of any buffer that can fill `size`."""
    if pattern is None:
        raise null("the pattern")
    pattern = memoryview(pattern).tobytes()
    if not pattern or size % len(pattern):
        reason = f"a pattern of {len(pattern)} bytes does not divide {size}"
        raise UrError(UrResult.INVALID_SIZE, reason)
    return pattern


def member(enumeration: type[E], value: int) -> E:
    try:
        return enumeration(value)
    except ValueError:
        reason = f"{value!r} is no {enumeration.__name__}"
        raise UrError(UrResult.INVALID_ENUMERATION, reason) from None


def bits(flags: type[F], value: int) -> F:
    if int(value) & ~sum(flags):
        reason = f"{value:#x} holds bits that are no {flags.__name__}"
        raise UrError(UrResult.INVALID_ENUMERATION, reason)
    return flags(value)
