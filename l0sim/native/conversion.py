"""From a C call's slots to a method's arguments, and from its result back.

`l0sim/ze/declaration.py` describes the notation. A declaration that does not fit its method is a
TypeError as soon as the C driver is imported.
"""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from l0sim.device.memory import Pointer
from l0sim.native.caller import HANDLE_TYPES, Address, Caller
from l0sim.spec.structures import Layout
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.declaration import CArguments, Descriptor

_WORD = re.compile(r"(?P<name>\w+)(?::(?P<star>\*?)(?P<codes>I+|Q)|\[(?P<size>\w+)]|(?P<null>\?))?")
_MASKS = {"I": 2**32 - 1, "Q": 2**64 - 1}
_QUERY_TRUE = 0x78000022
_QUERY_FALSE = 0x78000023

Slots = Iterator[int]
Reader = Callable[[Caller, Slots, dict[str, Any]], None]
"""Takes the slots of one C argument, and adds the parameters that it gives."""
Writer = Callable[[Caller, Slots], Callable[[Any], None]]
"""Takes the slots of the output, and returns what writes a result there."""


class Conversion:
    def __init__(self, method: Callable[..., Any], c_arguments: CArguments) -> None:
        signature = inspect.signature(method)
        parameters = list(signature.parameters.values())[1:]
        self._types = {each.name: each.annotation for each in parameters}
        self._positional = [each for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
        self._keywords = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
        self._flags = [name for name, kind in self._types.items() if kind is bool]
        self._returns = returns = _without_none(signature.return_annotation)
        self._ranges: dict[str, str] = {}
        """For each parameter that is an address, the name of its size, or the size itself."""
        self._given: set[str] = set()
        items = [
            word
            for item in c_arguments or (*self._types, *">" * (returns not in (None, ZeResult)))
            for word in (item.split() if isinstance(item, str) else [item])
        ]
        try:
            has_output = items and isinstance(items[-1], str) and items[-1].startswith(">")
            self._writer = _writer(str(items.pop()), returns) if has_output else None
            self._readers = [self._reader(item) for item in items]
            self._check_names(parameters)
        except (KeyError, TypeError) as error:
            raise TypeError(f"the C arguments of {method.__qualname__}: {error}") from None

    def run(self, caller: Caller, slots: Slots, call: Callable[..., Any]) -> int:
        """Make the call, and return what C gets."""
        values: dict[str, Any] = {}
        for read in self._readers:
            read(caller, slots, values)
        write = self._writer and self._writer(caller, slots)
        for name, size in self._ranges.items():
            fetch = caller.pointer if self._types[name] is Pointer else caller.process.read
            values[name] = fetch(values[name], values[size] if size in values else int(size))
        for name in self._flags:
            values[name] = bool(values.get(name))
        arguments = [values.get(each.name, each.default) for each in self._positional]
        try:
            result = call(*arguments, **{k: values[k] for k in self._keywords if k in values})
        except ZeError as error:
            if write and error.output is not None:
                write(error.output)
            if not write and _is_handle(self._returns):
                return 0
            raise
        if write:
            write(result)
            return ZeResult.SUCCESS
        if self._returns is bool:
            return _QUERY_TRUE if result else _QUERY_FALSE
        return caller.handles.number_of(result) if _is_handle(self._returns) else int(result or 0)

    def _check_names(self, parameters: list[inspect.Parameter]) -> None:
        sizes = {size for size in self._ranges.values() if not size.isdigit()}
        needed = sizes.union(each.name for each in parameters if each.default is each.empty)
        if missing := needed - self._given:
            raise TypeError(f"nothing gives {', '.join(sorted(missing))}")
        if unknown := self._given - sizes - set(self._types):
            raise TypeError(f"it has no parameter {', '.join(sorted(unknown))}")

    def _reader(self, item: str | Layout | Descriptor) -> Reader:
        if item == "-":
            return _skip
        if not isinstance(item, str):
            descriptor = item if isinstance(item, Descriptor) else Descriptor(item)
            for layout in filter(None, (descriptor.first, *descriptor.linked)):
                self._given.update(layout.names)
            return _descriptor_reader(descriptor)
        word = _WORD.fullmatch(item)
        if word is None:
            raise TypeError(f"{item!r} is not in the notation")
        name = word["name"]
        self._given.add(name)
        if word["size"]:
            self._ranges[name] = word["size"]
        convert = _converter(word, self._types)

        def read(caller: Caller, slots: Slots, values: dict[str, Any]) -> None:
            values[name] = convert(caller, slots)

        return read


def _skip(caller: Caller, slots: Slots, values: dict[str, Any]) -> None:
    next(slots)


def _descriptor_reader(descriptor: Descriptor) -> Reader:
    def read(caller: Caller, slots: Slots, values: dict[str, Any]) -> None:
        process, address = caller.process, next(slots)
        if descriptor.first:
            values.update(process.unpack(caller.required(address), descriptor.first)._asdict())
        for layout in descriptor.linked:
            if fields := process.find(address, layout):
                values.update(fields._asdict())

    return read


def _converter(word: re.Match[str], types: Mapping[str, Any]) -> Callable[[Caller, Slots], Any]:
    if codes := word["codes"]:
        code, count = codes[0], len(codes)
        if word["star"]:
            return lambda caller, slots: caller.process.load(
                caller.required(next(slots)), code, count
            )
        if count > 1:
            return lambda _, slots: tuple(next(slots) & _MASKS[code] for _ in codes)
        return lambda _, slots: next(slots) & _MASKS[code]
    annotation = types[word["name"]]
    kind = _without_none(annotation)
    if kind is Address and word["null"]:
        return lambda _, slots: Address(next(slots))
    if kind is Address or (kind in (Pointer, bytes) and word["size"]):
        return lambda caller, slots: Address(caller.required(next(slots)))
    if _is_handle(kind) and kind is annotation:
        return lambda caller, slots: caller.object_of(kind, next(slots))
    if _is_handle(kind):
        return lambda caller, slots: caller.object_of(kind, n) if (n := next(slots)) else None
    if get_origin(kind) and _is_handle(item := get_args(kind)[0]):
        return lambda caller, slots: caller.array(item, next(slots) & _MASKS["I"], next(slots))
    raise TypeError(f"{word[0]!r} does not say how C passes it")


def _writer(word: str, returns: Any) -> Writer:
    is_list = get_origin(returns) is list
    code = word.strip(">?") or ("B" if returns is bool else "Q" if returns is Pointer else "")
    if not (code or _is_handle(get_args(returns)[0] if is_list else returns)):
        raise TypeError(f"{word!r} does not say how C gets the result")

    def take(caller: Caller, slots: Slots) -> Callable[[Any], None]:
        address = next(slots) if word.endswith("?") else caller.required(next(slots))
        array = next(slots) if is_list else 0

        def write(result: Any) -> None:
            if is_list:
                caller.handles_out(address, array, result)
            elif returns is Pointer:
                caller.process.store(address, code, caller.addresses.address_of(result))
            elif code:
                caller.process.store(address, code, result)
            elif address:
                caller.handle_out(address, result)

        return write

    return take


def _is_handle(kind: Any) -> bool:
    return inspect.isclass(kind) and issubclass(kind, HANDLE_TYPES)


def _without_none(annotation: Any) -> Any:
    if isinstance(annotation, UnionType):
        return next(each for each in get_args(annotation) if each is not NoneType)
    return annotation
