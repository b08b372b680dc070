"""One launch of a compiled kernel, and the memory that it may touch before it has run."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from attrs import frozen

from l0sim.compiled.worker.opencl import Argument
from l0sim.device.addresses import AddressSpace
from l0sim.device.commands import Command, Op
from l0sim.device.memory import Pointer


class Reach(NamedTuple):
    pointers: Sequence[Pointer]
    """Those among its arguments, inside structures too."""
    goes_further: bool
    """Whether it may touch memory that none of those points into."""


@frozen
class WatchedLaunch:
    """The `late_effect` of a launch whose accesses are told."""

    run: Callable[[Command], None]
    reach: Reach

    def __call__(self, command: Command) -> None:
        self.run(command)


def reach_of(op: Op) -> Reach | None:
    """Return None unless it is a compiled kernel that will tell its accesses when it runs."""
    return op.late_effect.reach if isinstance(op.late_effect, WatchedLaunch) else None


def pointers_in(arguments: Sequence[Argument], addresses: AddressSpace) -> Iterator[Pointer]:
    """A structure's pointers may be declared as numbers, so any eight bytes are tried."""
    span = addresses.span
    for kind, value in arguments:
        if kind == "pointer":
            candidates = [value]
        elif kind == "value":
            starts = range(len(value) - 7)
            candidates = [int.from_bytes(value[at : at + 8], "little") for at in starts]
        else:
            continue
        for address in candidates:
            if address in span and (found := addresses.stretch_at(address)):
                yield found[0]
