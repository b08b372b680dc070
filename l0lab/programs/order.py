"""What UR promises about the order of a generated program's commands.

A set of commands is an integer, with one bit for each.
"""

from collections.abc import Iterable
from functools import reduce

from attrs import define, field

BUFFERS = "buffer", "sub-buffer"


@define(eq=False)
class QueueModel:
    name: str
    device: int
    in_order: bool
    profiling: bool
    batched: bool
    imported: bool = False
    commands: int = 0
    """Its commands, and all that they follow."""
    floor: int = 0
    """What its next command follows."""


@define(eq=False)
class EventModel:
    name: str
    covers: int
    queue: QueueModel | None = None
    device: int | None = None
    """The only device that can wait for it, if there is such a limit."""
    references: int = 1
    has_times: bool = False


@define(eq=False)
class Cell:
    """Bytes that commands touch as a whole."""

    writer: int = 0
    readers: int = 0


@define(eq=False)
class MemoryModel:
    name: str
    kind: str
    """A kind of USM, `ordered` for one from a queue, `buffer` or `sub-buffer`."""
    size: int
    cells: list[Cell]
    device: int | None = None

    @property
    def is_buffer(self) -> bool:
        return self.kind in BUFFERS


@define
class Touch:
    reads: list[Cell] = field(factory=list)
    writes: list[Cell] = field(factory=list)

    def __or__(self, other: "Touch") -> "Touch":
        return Touch(self.reads + other.reads, self.writes + other.writes)

    def conflicts(self) -> int:
        """Return the commands that must come before one that touches these cells."""
        earlier = [cell.writer for cell in self.reads + self.writes]
        return union(earlier + [cell.readers for cell in self.writes])

    def record(self, command: int) -> None:
        for cell in self.reads:
            cell.readers |= command
        for cell in self.writes:
            cell.writer, cell.readers = command, 0


@define(eq=False)
class RecordingModel:
    name: str
    kind: str
    """`graph` or `command_buffer`."""
    device: int
    fixed: Touch = field(factory=Touch)
    launches: dict[str, Touch] = field(factory=dict)
    """By label, what each launch that can be updated touches now."""
    has_times: bool = False
    may_run_twice: bool = False
    """Whether a second run leaves the same bytes."""
    latest: int = 0
    """Its latest execution, and all that this follows."""

    @property
    def touch(self) -> Touch:
        return reduce(Touch.__or__, self.launches.values(), self.fixed)


def union(sets: Iterable[int]) -> int:
    result = 0
    for each in sets:
        result |= each
    return result
