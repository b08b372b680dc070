"""The memory that l0sim shares with a watched process, as `c/watch.h` lays it out."""

import mmap
import os
import struct
from collections.abc import Iterator
from enum import IntEnum, IntFlag
from typing import NamedTuple

import numpy as np

from l0sim.device.arena import WIDE
from l0sim.system.c_compiler import c_defines

PAGE = 4096
TOUCHES = 1024
"""A thread that finds that many unjudged waits for l0sim."""
ORDERS = 2**17
PLANS = 2**16
PATIENCE_S = 20
NO_REGISTER, FIRST_OPMASK = 255, 32
WATCH_VARIABLE = "L0SIM_WATCH"

PLAN = struct.Struct("16s32sq8B3H2x")
_TOUCH, _ORDER = struct.Struct("2Q2I"), struct.Struct("3Q")
_TOUCHED, _JUDGED, _ORDERED, _OBEYED, _GUARDS_EVERYTHING, _STOPPED_FOR = range(6)
_ORDERS_AT = PAGE + TOUCHES * _TOUCH.size
_PLANS_AT = _ORDERS_AT + ORDERS * _ORDER.size
_LEVELS_AT = _PLANS_AT + PLANS * PLAN.size


class Level(IntEnum):
    """How a page is guarded."""

    UNGUARDED = 0
    READ_ONLY = 1
    CLOSED = 2


_PROTECTIONS = mmap.PROT_READ | mmap.PROT_WRITE, mmap.PROT_READ, 0


class Kind(IntFlag):
    """Of a touch, and of an instruction. With none of them it is a read of just those bytes."""

    WRITES = 1
    LOOSE = 2
    """A read of which the code may use only a part."""
    IN_HOST_FUNCTION = 4
    SCANS = 8
    """It is in the C library, which may read whole vectors that it does not use."""
    REPEATS = 16


class Form(IntEnum):
    """How an instruction's addresses come about."""

    OPAQUE = 0
    OPERAND = 1
    PACKED = 2
    """As many lanes as its mask has bits, side by side."""
    GATHERED = 3
    MOVES = 4
    STORES = 5


class Question(IntEnum):
    """What a thread sends, and waits for an answer to."""

    STARTED = 0
    NEW_INSTRUCTION = 1
    NEW_STACK = 2
    CROWDED = 3
    OPEN = 4
    """It cannot get past a guard."""
    ENDING = 5


class Stop(IntEnum):
    """Why a process is not watched."""

    SANITIZED = 1
    NOT_PRELOADED = 2
    NO_SECCOMP = 3
    REFUSED = 4
    UNANSWERED = 5
    MASKED_THREADS = 6
    PROTECTED = 7
    UNFOLLOWED_CALL = 8


class Touch(NamedTuple):
    address: int
    size: int
    stack: int
    kind: int


def board_header() -> str:
    """Return the numbers above, for C."""
    values: dict[str, object] = {
        "PAGE": PAGE,
        "TOUCHES": TOUCHES,
        "ORDERS": ORDERS,
        "PLANS": PLANS,
        "PATIENCE_MS": 1000 * PATIENCE_S,
        "NO_REGISTER": NO_REGISTER,
        "FIRST_OPMASK": FIRST_OPMASK,
        "WATCH_VARIABLE": f'"{WATCH_VARIABLE}"',
        "ALIAS_DISTANCE": WIDE.host_bytes + WIDE.device_bytes,
    }
    for names in (Level, Kind, Form, Question, Stop):
        values |= {name: int(value) for name, value in names.__members__.items()}
    return c_defines(values)


class Board:
    def __init__(self, pages: int) -> None:
        self.file = os.memfd_create("watch")
        os.ftruncate(self.file, _LEVELS_AT + pages)
        self._memory = mmap.mmap(self.file, _LEVELS_AT + pages)
        self._memory.madvise(mmap.MADV_DONTDUMP)
        self._counters = memoryview(self._memory)[:PAGE].cast("Q")
        self.levels = np.frombuffer(self._memory, np.uint8, pages, _LEVELS_AT)
        """That of each page of the arena, unless everything is guarded."""
        self._plans = 0

    @property
    def has_touches(self) -> bool:
        return self._counters[_TOUCHED] != self._counters[_JUDGED]

    @property
    def stopped_for(self) -> int:
        return self._counters[_STOPPED_FOR]

    @property
    def guards_everything(self) -> bool:
        return bool(self._counters[_GUARDS_EVERYTHING])

    @guards_everything.setter
    def guards_everything(self, value: bool) -> None:
        self._counters[_GUARDS_EVERYTHING] = value

    @property
    def room_for_orders(self) -> int:
        return ORDERS - self._counters[_ORDERED] + self._counters[_OBEYED]

    def take_touches(self) -> list[Touch]:
        first, end = self._counters[_JUDGED], self._counters[_TOUCHED]
        touches = [*self._touches(first, min(end, first + TOUCHES))]
        self._counters[_JUDGED] = end
        return touches

    def order(self, address: int, size: int, level: int) -> None:
        """The process obeys as a call returns, or as it gets an answer."""
        at = _ORDERS_AT + self._counters[_ORDERED] % ORDERS * _ORDER.size
        _ORDER.pack_into(self._memory, at, address, size, _PROTECTIONS[level])
        self._counters[_ORDERED] += 1

    def add_plan(self, plan: bytes) -> int:
        """Return its number. The first stays opaque, and stands for those that find no room."""
        if self._plans == PLANS - 1:
            return 0
        self._plans += 1
        at = _PLANS_AT + self._plans * PLAN.size
        self._memory[at : at + PLAN.size] = plan
        return self._plans

    def _touches(self, first: int, end: int) -> Iterator[Touch]:
        for number in range(first, end):
            yield Touch(*_TOUCH.unpack_from(self._memory, PAGE + number % TOUCHES * _TOUCH.size))
