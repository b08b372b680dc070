"""What a run checked, and what it did not."""

from collections.abc import Sequence
from enum import Enum

from attrs import define, field


class Check(Enum):
    """The values are what a report says, in its order."""

    DRIVER_RULES = "the driver's rules"
    RACES = "races"
    KERNEL_ACCESSES = "kernels' accesses"
    HOST_ACCESSES = "the host's accesses to USM"
    BLOCKS = "USM blocks"
    GROWTH = "growth"
    HANGS = "hangs"
    CRASHES = "crashes"
    UR_PROMISES = "UR's promises"
    LEAKS = "leaks"


class Omission(Enum):
    """The values are what a report says, in its order. `{}` stands for a run's own detail."""

    THE_DEVICE = "anything on the device"
    DEVICE_WORK = "any work on the device, as the program gave it none"
    WORK_ITEMS = "races between the work-items of one kernel"
    HOST_ALONE = "races between the program's threads"
    PLAIN_MEMORY = "early reads of memory that is not USM, such as a std::vector under a copy"
    BUFFER_ENDS = "overruns of buffers"
    COMPILED_ACCESSES = "what compiled kernels read and write"
    UNLOGGED_ACCESSES = "what kernels and the host read and write, which no log holds"
    UNLOGGED_SETUP = "any variable or card that the program had and the replay was not given"
    HOST_ACCESSES = "what the program itself reads and writes"
    BLOCKS = "the ends and the frees of the blocks that an adapter serves from a slab"
    UNWRITTEN = "reads of device memory that nothing has written"
    OUT_OF_SIGHT = "{}"
    OTHER_RULES = "every other rule"
    LEAKS = "leaks"
    LEAKS_OF_PYTHON = "leaks under dpctl, as Python need not free what is alive at exit"
    OTHER_INTERLEAVINGS = "other interleavings, as its {} threads ran under one schedule"
    OTHER_SCHEDULES = "other schedules"
    UNDECLARED_POINTERS = "what kernels do with pointers that they do not declare ({})"
    BYTES = "the bytes, which did not move"
    VARIABLE = "the effect of {}, which only Intel's binaries heed"
    THREADS_IN_THE_ADAPTER = "faults that need two threads inside the adapter"
    BUGS_OF_RELEASES = "the bugs of Intel's releases, which plain {} lacks"
    OTHER_ADAPTER = "the build's other adapter, as it chose {} on this device (add :v1 or :v2)"
    THE_LOGS_RELEASE = "the release that wrote the log, as its calls fit none exactly"
    SHARING_OF_PROCESSES = "what the processes share"


@define
class Coverage:
    checks: set[Check] = field(factory=set)
    omissions: dict[Omission, list[str]] = field(factory=dict)
    """Each with the details for which it holds."""

    @classmethod
    def of_parts(cls, parts: Sequence["Coverage"]) -> "Coverage":
        """Return that of a whole, which is checked for a thing only if each of its parts is."""
        whole = cls(set(Check).intersection(*(part.checks for part in parts)))
        for part in parts:
            whole.omit_as(part)
        return whole

    def omit(self, omission: Omission, detail: str = "") -> None:
        if detail not in (details := self.omissions.setdefault(omission, [])):
            details.append(detail)

    def omit_as(self, other: "Coverage") -> None:
        for omission, details in other.omissions.items():
            for detail in details:
                self.omit(omission, detail)

    def withdraw(self, *omissions: Omission) -> None:
        """Drop those that other runs make up for, or that a wider one includes."""
        for omission in omissions:
            self.omissions.pop(omission, None)

    @property
    def checked(self) -> list[str]:
        return [check.value for check in Check if check in self.checks]

    @property
    def not_checked(self) -> list[str]:
        return [
            omission.value.format(detail)
            for omission in Omission
            for detail in self.omissions.get(omission, ())
        ]
