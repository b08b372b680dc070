"""The work that a program enqueues, as data. The API has validated it."""

from attrs import frozen

from adapter.api.handles import Kernel
from l0sim import Pointer


class Command:
    __slots__ = ()


@frozen
class Fill(Command):
    destination: Pointer
    pattern: bytes
    size: int


@frozen
class Copy(Command):
    destination: Pointer
    source: Pointer
    size: int


@frozen
class Launch(Command):
    kernel: Kernel
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    offset: tuple[int, ...] | None


@frozen
class Timestamp(Command):
    pass
