"""Makes a logged call from its declaration alone, reading each argument by its type."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache, partial
from typing import Any, NamedTuple, get_origin

from adapter import Buffer, Device, Event, UsmPool
from adapter.api.commands import Triple
from adapter.api.handles import Handle
from adapter.contract.records import Role
from adapter.ur.declaration import Function, Spellings
from adapter.ur.functions import FUNCTIONS
from l0lab.replay.call import LoggedCall, Value
from l0lab.replay.objects import Objects
from l0lab.replay.sync_points import record
from l0sim import Pointer

Reader = Callable[[Objects, Value], object]

_MAX_PATTERN_BYTES = 2**20
_NO_MEMBER = -1


class _Argument(NamedTuple):
    name: str
    logged: Spellings
    read: Reader


def make_call(objects: Objects, call: LoggedCall, /, **values: object) -> Any:
    """Call the function with `values`, and with the log's own for the rest.

    Bind the handle that it makes, and return what it gives besides.
    """
    function = FUNCTIONS[call.function]
    values = _callbacks_of(function) | values
    for name, logged, read in _arguments_of(function):
        if name not in values:
            values[name] = read(objects, call[logged])
    method = getattr(objects.ur, function.method)
    if function.role is Role.RECORDING:
        args = _take_leading(values, function.positional[1:])
        return record(objects, call, method, *args, **values)
    result = method(*_take_leading(values, function.positional), **values)
    if function.makes is None:
        return result
    result, made = result if isinstance(result, tuple) else (None, result)
    if made is not None:
        objects.bind(function.makes.kind, call, call[function.output], made)
    return result


def is_ordinary(function: Function) -> bool:
    """Return whether `make_call` can read all the arguments that the function needs."""
    return all(_reader_of(each.type) for each in function.parameters if each.logged)


def _take_leading(values: dict[str, object], names: Sequence[str]) -> list[object]:
    """Pass by position what a person would, as a transcript shows the call as it is made."""
    leading = []
    for name in names:
        if name not in values or name == "wait":
            break
        leading.append(values.pop(name))
    return leading


@cache
def _arguments_of(function: Function) -> list[_Argument]:
    # The subject comes last, so that none is assumed for a call that cannot be made.
    subject, others = function.parameters[:1], function.parameters[1:]
    return [
        _Argument(each.name, each.logged, read)
        for each in others + subject * (function.role is not Role.RECORDING)
        if each.logged and (read := _reader_of(each.type))
    ]


@cache
def _callbacks_of(function: Function) -> dict[str, object]:
    """A log holds no code, so the program's functions do nothing here."""
    names = (each.name for each in function.parameters if get_origin(each.type) is Callable)
    return dict.fromkeys(names, lambda *_: None)


def _reader_of(kind: Any) -> Reader | None:
    if isinstance(kind, type) and issubclass(kind, Handle):
        return lambda objects, value: objects.require(kind.kind, value)
    if isinstance(kind, type) and issubclass(kind, IntEnum):
        return partial(_member, kind)
    return _READERS.get(kind)


def _pattern(_: Objects, size: Value) -> bytes:
    """A log gives a pattern's size, and not its bytes."""
    if size.number > _MAX_PATTERN_BYTES:
        raise size.unreadable("a size within the limit of 1 MiB")
    return bytes(size.number)


def _triple(_: Objects, value: Value) -> tuple[int, ...]:
    for names in (("x", "y", "z"), ("width", "height", "depth")):
        if len(members := [each for each in map(value.member, names) if each is not None]) == 3:
            return tuple(member.number for member in members)
    raise value.unreadable("an origin or a region")


def _member(enumeration: type[IntEnum], _: Objects, value: Value) -> int:
    """Read `UR_SOME_PREFIX_NAME`. Any other text is left for the API to refuse."""
    named = (each for each in enumeration if value.text.endswith(f"_{each.name}"))
    return max(named, key=lambda each: len(each.name), default=_NO_MEMBER)


_READERS: dict[Any, Reader] = {
    int: lambda _, value: value.number,
    bool: lambda _, value: not value.is_null,
    bytes: _pattern,
    Triple: _triple,
    Device: Objects.device,
    Pointer: Objects.pointer,
    Pointer | None: Objects.pointer,
    Buffer | None: lambda objects, value: objects.find(Buffer.kind, value),
    UsmPool | None: lambda objects, value: objects.known(UsmPool.kind, value),
    Sequence[Event]: Objects.events,
}
