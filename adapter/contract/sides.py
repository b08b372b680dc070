"""The other calls of a finding, where "It was ROLE by CALL." is not the way to tell of them."""

from l0sim import Side


class Told(Side):
    """A side whose `lead` is its whole sentence."""

    __slots__ = ()

    def __str__(self) -> str:
        return self.lead


class Step(Side):
    """A line in the history of a handle."""

    __slots__ = ()

    def __str__(self) -> str:
        return f"  {self.role} by {self.call.located}"
