"""From a C call's slots to a method's arguments, and from its result back.

`l0sim/ze/declaration.py` describes the notation. A declaration that does not fit its method is a
TypeError as soon as the C driver is imported.
"""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count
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

Slots = Sequence[int]
Converter = Callable[[Caller, Slots], Any]
"""Gives the value of one C argument."""
Writer = Callable[[Caller, Slots, Any], None]
"""Puts a result where the slots say."""


class Conversion:
    def __init__(self, method: Callable[..., Any], c_arguments: CArguments) -> None:
        signature = inspect.signature(method)
        parameters = list(signature.parameters.values())[1:]
        self._types = {each.name: each.annotation for each in parameters}
        self._defaults = {each.name: each.default for each in parameters}
        self._positional = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
        self._keywords = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
        self._flags = [name for name, kind in self._types.items() if kind is bool]
        self._defaults |= dict.fromkeys(self._flags, False)
        self._returns = returns = _without_none(signature.return_annotation)
        self._returns_a_handle = _is_handle(returns)
        self._ranges: dict[str, str] = {}
        """For each parameter that is an address, the name of its size, or the size itself."""
        self._readers: list[tuple[str, Converter]] = []
        """One with no name gives several parameters, by theirs."""
        self._places = count()
        self._given: set[str] = set()
        items = [
            word
            for item in c_arguments or (*self._types, *">" * (returns not in (None, ZeResult)))
            for word in (item.split() if isinstance(item, str) else [item])
        ]
        try:
            has_output = items and isinstance(items[-1], str) and items[-1].startswith(">")
            output = str(items.pop()) if has_output else ""
            for item in items:
                self._add_reader(item)
            self._write = self._add_output(output) if output else None
            self._check_names(parameters)
        except (KeyError, TypeError) as error:
            raise TypeError(f"the C arguments of {method.__qualname__}: {error}") from None

    def run(self, caller: Caller, slots: Slots, method: Callable[..., Any], owner: object) -> int:
        """Call that method of `owner`, and return what C gets."""
        values = self._defaults.copy()
        for name, convert in self._readers:
            if name:
                values[name] = convert(caller, slots)
            else:
                values.update(convert(caller, slots))
        if self._ranges:
            for name, size in self._ranges.items():
                fetch = caller.pointer if self._types[name] is Pointer else caller.process.read
                values[name] = fetch(values[name], values[size] if size in values else int(size))
        for name in self._flags:
            values[name] = bool(values[name])
        arguments = [owner]
        for name in self._positional:
            arguments.append(values[name])  # A comprehension would be a call.
        try:
            if self._keywords:
                result = method(*arguments, **{name: values[name] for name in self._keywords})
            else:
                result = method(*arguments)
        except ZeError as error:
            if self._write and error.output is not None:
                self._write(caller, slots, error.output)
            if not self._write and self._returns_a_handle:
                return 0
            raise
        if self._write:
            self._write(caller, slots, result)
            return 0
        if self._returns is bool:
            return _QUERY_TRUE if result else _QUERY_FALSE
        return caller.handles.number_of(result) if self._returns_a_handle else int(result or 0)

    def _check_names(self, parameters: list[inspect.Parameter]) -> None:
        sizes = {size for size in self._ranges.values() if not size.isdigit()}
        needed = sizes.union(each.name for each in parameters if each.default is each.empty)
        if missing := needed - self._given:
            raise TypeError(f"nothing gives {', '.join(sorted(missing))}")
        if unknown := self._given - sizes - set(self._types):
            raise TypeError(f"it has no parameter {', '.join(sorted(unknown))}")

    def _add_reader(self, item: str | Layout | Descriptor) -> None:
        if item == "-":
            next(self._places)
        elif not isinstance(item, str):
            descriptor = item if isinstance(item, Descriptor) else Descriptor(item)
            for layout in filter(None, (descriptor.first, *descriptor.linked)):
                self._given.update(layout.names)
            self._readers.append(("", partial(_fields_of, descriptor, next(self._places))))
        elif word := _WORD.fullmatch(item):
            self._given.add(name := word["name"])
            if word["size"]:
                self._ranges[name] = word["size"]
            self._readers.append((name, _converter(word, self._types, self._places)))
        else:
            raise TypeError(f"{item!r} is not in the notation")

    def _add_output(self, word: str) -> Writer:
        returns, at = self._returns, next(self._places)
        is_list = get_origin(returns) is list
        code = word.strip(">?") or ("B" if returns is bool else "Q" if returns is Pointer else "")
        if not (code or _is_handle(get_args(returns)[0] if is_list else returns)):
            raise TypeError(f"{word!r} does not say how C gets the result")
        if not word.endswith("?"):
            self._readers.append((">", lambda caller, slots: caller.required(slots[at])))

        def write(caller: Caller, slots: Slots, result: Any) -> None:
            if is_list:
                caller.handles_out(slots[at], slots[at + 1], result)
            elif returns is Pointer:
                caller.process.store(slots[at], code, caller.addresses.address_of(result))
            elif code:
                caller.process.store(slots[at], code, result)
            elif slots[at]:
                caller.handle_out(slots[at], result)

        return write


def _fields_of(descriptor: Descriptor, at: int, caller: Caller, slots: Slots) -> dict[str, Any]:
    process, address, values = caller.process, slots[at], {}
    if descriptor.first:
        values = process.unpack(caller.required(address), descriptor.first)._asdict()
    for layout in descriptor.linked if address else ():
        if fields := process.find(address, layout):
            values.update(fields._asdict())
    return values


def _converter(word: re.Match[str], types: Mapping[str, Any], places: Iterator[int]) -> Converter:
    """`places` counts the slots that are taken."""
    at = next(places)
    if codes := word["codes"]:
        code, mask = codes[0], _MASKS[codes[0]]
        if word["star"]:
            return lambda caller, slots: caller.process.load(
                caller.required(slots[at]), code, len(codes)
            )
        if rest := [next(places) for _ in codes[1:]]:
            return lambda _, slots: tuple(map(mask.__and__, slots[at : rest[-1] + 1]))
        return lambda _, slots: slots[at] & mask
    annotation = types[word["name"]]
    kind = _without_none(annotation)
    if kind is Address and word["null"]:
        return lambda _, slots: Address(slots[at])
    if kind is Address or (kind in (Pointer, bytes) and word["size"]):
        return lambda caller, slots: Address(slots[at] or caller.required(0))
    if _is_handle(kind) and kind is annotation:
        return lambda caller, slots: caller.object_of(kind, slots[at])
    if _is_handle(kind):
        return lambda caller, slots: caller.object_of(kind, slots[at]) if slots[at] else None
    if get_origin(kind) and _is_handle(item := get_args(kind)[0]):
        array = next(places)
        return lambda caller, slots: caller.array(item, slots[at] & _MASKS["I"], slots[array])
    raise TypeError(f"{word[0]!r} does not say how C passes it")


def _is_handle(kind: Any) -> bool:
    return inspect.isclass(kind) and issubclass(kind, HANDLE_TYPES)


def _without_none(annotation: Any) -> Any:
    if isinstance(annotation, UnionType):
        return next(each for each in get_args(annotation) if each is not NoneType)
    return annotation
