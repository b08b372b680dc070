"""Where a call was made: at a line of Python or of a log, or under a stack of native code."""

import os
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import NamedTuple


class Location(NamedTuple):
    """A line of a scenario, a log or a source file."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.short_file}:{self.line}"

    @property
    def short_file(self) -> str:
        """The file as a report gives it. An absolute path would differ between machines."""
        return os.path.basename(self.file) if os.path.isabs(self.file) else self.file


class LogLine(Location):
    """A line of a log. Unlike a line of code, it is a new one in each turn of a program's loop."""


class Frame(NamedTuple):
    """One level of a native program's stack, be it of machine code or of Python."""

    module: str
    offset: int
    function: str = ""
    source: Location | None = None
    is_users: bool = False
    """Whether it is in the user's own code, and not in a runtime, a library or their headers."""

    def __str__(self) -> str:
        return f"{self.function} ({self.place})" if self.function else self.place

    @property
    def place(self) -> str:
        return str(self.source or f"{self.module}+{self.offset:#x}")


class Stack(ABC):
    """The native frames under a call. It prints as the innermost one of the program's own code."""

    test: str | None = None
    """The test that the program was running, if it is a test suite."""

    @property
    @abstractmethod
    def frames(self) -> list[Frame]:
        """Those that are worth showing, innermost first. To name them is slow."""

    @property
    @abstractmethod
    def source(self) -> Location | None:
        """The user's own line, if debug information, SYCL or Python gives it."""

    @property
    @abstractmethod
    def adapter_source(self) -> Location | None:
        """The innermost line of an adapter's C++, if that has debug information."""

    @property
    @abstractmethod
    def ends_in_the_program(self) -> bool:
        """Whether the program made the call itself, and not one of its runtimes."""

    @property
    def through_sycl(self) -> bool:
        """Whether the SYCL runtime has a frame in it."""
        return False

    @property
    def through_onemkl(self) -> bool:
        return False

    @property
    def through_dpnp(self) -> bool:
        return False


Place = Location | Stack
Where = tuple[str, int] | Stack
"""A place as a call keeps it. Few calls are ever reported, and a plain pair is cheaper to make."""


def source_of(place: Place) -> Location | None:
    """Return the user's own line at `place`, where that is known."""
    return place.source if isinstance(place, Stack) else place


def as_a_line(place: Hashable) -> Hashable:
    """Many stacks lead to one line, as do the instructions of a loop that was unrolled."""
    return (place.source or str(place)) if isinstance(place, Stack) else place
