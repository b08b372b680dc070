"""How a C structure lies in memory on x86-64."""

import struct
from collections import namedtuple
from typing import Any

HEADER = struct.Struct("@IP")
"""The type and the link to the next structure, with which most structures start."""


class Layout:
    """Fields are `name:code`, with the codes of `struct`, and `&MASK` if only those bits count.

    `stype` is None if there is no header.
    """

    def __init__(self, stype: int | None, fields: str) -> None:
        self.stype = stype
        self.offset = 0 if stype is None else HEADER.size
        words = [field.partition("&") for field in fields.split()]
        pairs = [word.split(":") for word, _, _ in words]
        self.names = [name for name, _ in pairs]
        self._masks = [int(mask) if mask else None for _, _, mask in words]
        self.body = struct.Struct("@" + "".join(code for _, code in pairs))
        self.stride = self.offset + self.body.size + -self.body.size % (8 if self.offset else 4)
        self._blank = {name: b"" if code.endswith("s") else 0 for name, code in pairs}
        self._record: Any = namedtuple("_record", self._blank)  # type: ignore[misc]

    def unpack(self, data: bytes) -> Any:
        values = zip(self.body.unpack(data), self._masks, strict=True)
        return self._record._make(each if mask is None else each & mask for each, mask in values)

    def pack(self, **values: int | bytes) -> bytes:
        """Return what follows the header. Fields that are not given are zero."""
        return self.body.pack(*(self._blank | values).values())
