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
    within: Stack | None = None
    """Where native code gave the driver its work or, if it gave none, last called it."""
    gave_work: bool = False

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
    def test(self) -> str | None:
        return self.where.test if isinstance(self.where, Stack) else None

    @property
    def is_of_ur(self) -> bool:
        return self.function.startswith("ur")

    @property
    def is_the_programs_own(self) -> bool:
        """Whether it is a driver call with no runtime between the program and the driver."""
        where = self.where
        return self.reaches_driver_directly and (
            not isinstance(where, Stack) or where.ends_in_the_program
        )
