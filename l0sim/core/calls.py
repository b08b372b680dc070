"""The record of a call, which is the same for a scenario, a log and a native program."""

from attrs import define

from l0sim.core.places import Location, Place, Stack, Where


@define(eq=False)
class Call:
    """A call that the program made, with its first argument."""

    function: str
    subject: object
    where: Where
    reaches_driver_directly: bool = False
    """Whether no call of a layer above the driver is known to have been open."""

    def __str__(self) -> str:
        return f"{self.function}({'' if self.subject is None else self.subject})"

    @property
    def location(self) -> Place:
        where = self.where
        return where if isinstance(where, Location | Stack) else Location(*where)

    @property
    def located(self) -> str:
        return f"{self} at {self.location}"

    @property
    def is_the_programs_own(self) -> bool:
        """Whether it is a driver call with no runtime between the program and the driver."""
        where = self.where
        return self.reaches_driver_directly and (
            not isinstance(where, Stack) or where.ends_in_the_program
        )
