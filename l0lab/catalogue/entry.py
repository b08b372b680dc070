"""What a catalogue entry is."""

from attrs import field, frozen

from adapter.presets import describe_releases
from l0lab.running.runner import Scenario
from l0lab.running.setup import Setup

GENERATED = "not fixed upstream; found by running generated programs on Intel's binary"


@frozen
class Case:
    """A scenario of an entry. A twin is a near copy on which the bug does not show."""

    title: str
    scenario: Scenario
    setup: Setup = field(factory=Setup)
    twin: bool = False

    @property
    def label(self) -> str:
        return f"{'Twin' if self.twin else 'Trigger'}: {self.title}"


@frozen(kw_only=True)
class Entry:
    """An upstream bug. The defect of the same name puts it back into `adapter`."""

    name: str
    title: str
    adapter: str
    upstream: str
    story: str
    cases: tuple[Case, ...]
    """The first is the main trigger."""
    figures: tuple[str, ...] = ()
    """The driver calls whose counts tell the story."""
    needs_expectation: bool = False
    timing_dependent: bool = False
    """Whether it needs a certain interleaving, which its scenarios must not force."""

    @property
    def releases(self) -> str:
        return describe_releases(self.name)
