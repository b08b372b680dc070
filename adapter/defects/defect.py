"""What a defect is."""

from collections.abc import Mapping

from attrs import frozen


@frozen
class Defect:
    """An upstream bug, as the replacement of a named step in each adapter that had it."""

    name: str
    steps: Mapping[str, Mapping[str, object]]
    """For each adapter, the step that it replaces and what stands in for it."""
