"""What a defect is."""

from collections.abc import Mapping

from attrs import field, frozen

from l0sim import InputError


@frozen
class Defect:
    """An upstream bug, as the replacement of a named step in each adapter that had it."""

    name: str
    steps: Mapping[str, Mapping[str, object]]
    """For each adapter, the step that it replaces and what stands in for it."""
    above: Mapping[str, object] = field(factory=dict)
    """The same, for a step of a layer above UR."""

    def steps_in(self, adapter: str) -> Mapping[str, object]:
        if adapter not in self.steps:
            homes = " and ".join(self.steps)
            raise InputError(f"the defect {self.name} is one of {homes}, not of {adapter}")
        return self.steps[adapter]
