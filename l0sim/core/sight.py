"""Which accesses a run watches, and what it could not see of those."""

from collections.abc import Iterable
from enum import Enum


class Watch(Enum):
    """The values are what `--skip-check` takes."""

    KERNELS = "kernels"
    """What compiled kernels read and write."""
    HOST = "host"
    """What a native program reads and writes."""
    BLOCKS = "blocks"
    """The ends and lifetimes of the program's own blocks of USM."""
    UNWRITTEN = "unwritten"
    """Kernels' reads of device memory that nothing has written."""


class Sight:
    def __init__(self, watched: Iterable[Watch]) -> None:
        self.watched = frozenset(watched)
        self.gaps: dict[str, None] = {}

    def miss(self, what: str) -> None:
        """Have the report list `what` as not checked. It is a noun phrase, with its reason."""
        self.gaps[what] = None
