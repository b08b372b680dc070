"""Keeps a long sequence for several passes, in a small part of its size."""

import marshal
import zlib
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T", bound=tuple[str | int, ...])
_BATCH = 256


class Spool(Generic[T]):
    """Logs repeat themselves, and so pack to a few percent."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []
        self._loose: list[T] = []

    def append(self, item: T) -> None:
        self._loose.append(item)
        if len(self._loose) == _BATCH:
            self._packed.append(zlib.compress(marshal.dumps(self._loose), 1))
            self._loose = []

    def __iter__(self) -> Iterator[T]:
        for batch in self._packed:
            yield from marshal.loads(zlib.decompress(batch))
        yield from self._loose
