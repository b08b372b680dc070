"""What a catalogue entry is."""

from attrs import field, frozen

from adapter import Defect
from adapter.defects import defect_names, find_defect
from adapter.defects.defect import Span
from adapter.intel.releases import names_a_build
from l0lab.catalogue.risk import Risk
from l0lab.results.run import Run
from l0lab.running.adapter_names import plain_adapter
from l0lab.running.rulebook import all_rules
from l0lab.running.rules import EXPECTATION
from l0lab.running.runner import Scenario
from l0lab.running.setup import Setup
from l0sim import InputError

GENERATED = "not fixed upstream; found by running generated programs on Intel's binary"
READ = "not fixed upstream; found by reading its source"
READ_AND_SEEN = f"{READ}, and seen on Intel's binary"
SYMPTOMS_OF_FREED_MEMORY = ("UR-CRASH", "HOST-DEADLOCK", "ZE-HANDLE-STALE", "SANITIZER-MEMORY")
"""With no sanitizer, the symptom on a binary goes by what that memory holds."""


@frozen
class Case:
    """A scenario of an entry. A twin is a near copy on which the bug does not show."""

    title: str
    scenario: Scenario
    setup: Setup = field(factory=Setup)
    draws: str | None = field(default=None, kw_only=True)
    """The rule that a trigger must break. It may break others too."""
    on_intel: tuple[str, ...] = field(default=(), kw_only=True)
    """If the bug shows otherwise on Intel's binaries: the rules of which it must break one."""
    on_v2: str | None = field(default=None, kw_only=True)
    """The rule in place of `draws` on v2, for a bug of both adapters that shows otherwise there."""
    twin: bool = field(default=False, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.twin == (self.draws is not None):
            raise InputError(f"the case {self.title!r} needs either draws=RULE or twin=True")
        for rule in {self.draws, self.on_v2, *self.on_intel}.difference(all_rules(), [None]):
            raise InputError.unknown("rule", str(rule), all_rules())

    def rules_on(self, adapter: str | None) -> tuple[str, ...]:
        """Return the rules of which an error on `adapter` shows the bug."""
        if self.on_v2 and plain_adapter(adapter) == "v2":
            return (self.on_v2,)
        if self.on_intel and names_a_build(adapter):
            return self.on_intel
        return () if self.draws is None else (self.draws,)

    def shows_in(self, run: Run) -> bool:
        return any(error.rule in self.rules_on(run.adapter) for error in run.errors)

    @property
    def label(self) -> str:
        return f"{'Twin' if self.twin else 'Trigger'}: {self.title}"


@frozen(kw_only=True)
class Entry:
    """A bug, with the scenarios that show it on `adapter`.

    It is reproduced if each trigger draws its own rule before the fix, no twin draws an error, and
    no case draws one after it.
    """

    name: str
    title: str
    adapter: str
    upstream: str = ""
    story: str = ""
    cases: tuple[Case, ...]
    """The first is the main trigger."""
    figures: tuple[str, ...] = ()
    """The driver calls whose counts tell the story."""
    timing_dependent: bool = False
    """Whether it needs a certain interleaving, which its scenarios must not force."""
    defect: Defect | str | None = None
    """What puts it into the Python adapter, if that is not the defect of the same name."""
    risk: Risk | None = None
    """Each bug of the latest release has one."""
    also_shows_as: str = ""
    """Text that upstream's report of it has, and that its triggers do not draw."""

    def __attrs_post_init__(self) -> None:
        if not self.cases or self.cases[0].twin:
            raise InputError(f"the first case of the entry {self.name} must be a trigger")

    def find_defect(self) -> Defect | None:
        """One that has none can be shown only on a build."""
        if self.defect is None and self.name not in defect_names():
            return None
        return find_defect(self.defect or self.name)

    @property
    def needs_expectation(self) -> bool:
        """Whether no general check can know the bug."""
        return any(case.draws == EXPECTATION.id for case in self.cases)

    @property
    def span(self) -> Span | None:
        """The releases that have it."""
        defect = self.find_defect()
        return defect.shipped if defect else None

    @property
    def releases(self) -> str:
        defect = self.find_defect()
        return defect.describe_releases() if defect else "not known"
