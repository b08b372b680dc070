"""Names for what recorded calls return, and source text for what they are given."""

import numbers
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from enum import Enum, IntFlag
from typing import Any

import numpy as np
from attrs import fields

from adapter import NativeProperties
from l0sim import FOREVER, SPIRV_MAGIC, KernelCode, MemoryType, Pointer

_MAX_PAGEABLE_BYTES = 2**64
_STEMS = {"event": "e", "queue": "q"}


class Spelling:
    def __init__(self, write: Callable[[str], None]) -> None:
        """`write` adds a statement ahead of the call that is being spelled."""
        self.reach = 0
        """How many bytes that call can touch from a pointer."""
        self._write = write
        self._names: dict[object, str] = {}
        self._blocks: defaultdict[object, dict[int, str]] = defaultdict(dict)
        self._pageable: dict[Pointer, tuple[str, int]] = {}
        self._numbers: Counter[str] = Counter()

    def fresh(self, kind: str) -> str:
        stem = _STEMS.get(kind, kind)
        self._numbers[stem] += 1
        return f"{stem}{self._numbers[stem] - 1}"

    def call_it(self, thing: object, name: str) -> str:
        if isinstance(thing, Pointer):
            self._blocks[thing.allocation][thing.offset] = name
        else:
            self._names[thing] = name
        return name

    def __call__(self, value: Any) -> str:
        match value:
            case list() | tuple():
                items = ", ".join(map(self, value))
                return f"[{items}]" if isinstance(value, list) else f"({items},)" if value else "()"
            case dict():
                return (
                    f"{{{', '.join(f'{self(key)}: {self(each)}' for key, each in value.items())}}}"
                )
            case Pointer():
                return self._pointer(value)
            case IntFlag():
                return " | ".join(f"{type(value).__name__}.{flag.name}" for flag in value) or "0"
            case Enum():
                return f"{type(value).__name__}.{value.name}"
            case None | bool() | str() | NativeProperties():
                return repr(value)
            case numbers.Integral():
                return "FOREVER" if value == FOREVER else str(value)
            case float():
                return repr(float(value))
            case bytes() | bytearray() | memoryview() | np.ndarray():
                return _bytes(bytes(value))
            case KernelCode():
                return _kernel(value)
        return self._names.get(value, "None") if isinstance(value, Hashable) else "None"

    def _pointer(self, pointer: Pointer) -> str:
        if starts := self._blocks.get(pointer.allocation):
            start = max((each for each in starts if each <= pointer.offset), default=min(starts))
            return starts[start] + f" + {pointer.offset - start}" * (start != pointer.offset)
        if pointer.allocation.type is not MemoryType.UNKNOWN:
            return "None"
        # A log's pageable memory is one huge block, of which a scenario needs only the pieces.
        name, size = self._pageable.get(pointer, ("", 0))
        if size < self.reach or not name:
            name, size = self.fresh("m"), min(self.reach, _MAX_PAGEABLE_BYTES)
            self._pageable[pointer] = name, size
            self._write(f"{name} = sim.host.malloc({size})")
        return name


def _bytes(data: bytes) -> str:
    """No check asks what they are, and the user's data has no place in a report."""
    return "SPIRV_MAGIC" if data.startswith(SPIRV_MAGIC) else f"bytes({len(data)})"


def _kernel(code: KernelCode) -> str:
    """The body is the user's code, and is left out. The checks go by what is declared."""
    given = [
        f"{field.name}={getattr(code, field.name)!r}"
        for field in fields(KernelCode)[2:]
        if field.init and getattr(code, field.name) != field.default
    ]
    return f"KernelCode({', '.join([repr(code.name), *given])})"
