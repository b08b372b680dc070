"""What a text or a run shows, in a form that can be compared with what an entry showed."""

from collections.abc import Iterable

from attrs import define, field

from adapter.intel.releases import RELEASES
from adapter.ur.functions import FUNCTIONS
from l0lab.catalogue.observations import Kind, Symptom
from l0sim import concerns_work

MANY_POOLS = 8
"""With so many pools of events, they have piled up."""
_OF_ANY_PROGRAM = ("Kernel", "Program", "Module", "Adapter", "Platform", "Device", "Loader")
_WHOLE_FROM = {
    "ur": "ur:urContextCreate",
    "ze": "ze:zeContextCreate",
    "debug": "debug:start",
    "flag": "flag:any",
    "table": "table:any",
}


@define
class Evidence:
    remarks: list[str] = field(factory=list)
    """What it shows, as sentences."""
    symptoms: list[Symptom] = field(factory=list)
    words: set[str] = field(factory=set)
    """What the program did, each as `source:what`."""
    adapters: set[str] = field(factory=set)
    releases: list[str] = field(factory=lambda: list(RELEASES))
    """Those that it can come from. None can if it is older than all."""
    variables: dict[str, str] = field(factory=dict)
    has_a_known_cause: bool = False
    """Whether the remarks explain it without the catalogue."""
    is_a_log: bool = False
    has_threads: bool = False

    def show(self, kind: Kind, *marks: str) -> None:
        if (symptom := Symptom(kind, frozenset(marks))) not in self.symptoms:
            self.symptoms.append(symptom)

    def note_calls(self, functions: Iterable[str]) -> None:
        self.words.update(filter(None, map(word_for, functions)))

    def keep_releases(self, *starts: str) -> None:
        """Take a hint, unless it goes against all that is known."""
        if kept := [each for each in self.releases if each.startswith(starts)]:
            self.releases = kept

    @property
    def adapter(self) -> str | None:
        return next(iter(self.adapters)) if len(self.adapters) == 1 else None

    def is_whole(self, source: str) -> bool:
        """Whether a word of that source would be there, had the program done it."""
        return _WHOLE_FROM.get(source) in self.words


def usual_name(function: str) -> str:
    """Releases have several names for one job."""
    if "Enqueue" in function and "KernelLaunch" in function:
        return "urEnqueueKernelLaunch"
    return FUNCTIONS[function].name if function in FUNCTIONS else function


def word_for(function: str) -> str | None:
    """A trigger's kernel only keeps a queue busy, so kernels tell nothing."""
    if any(part in function for part in _OF_ANY_PROGRAM) and "AllocExp" not in function:
        return None
    if function.startswith("ur"):
        return f"ur:{usual_name(function)}"
    # The adapter looks these up for itself, so the loader's trace never has them.
    is_traced = not any(part in function for part in ("zex", "HostFunction", "Graph"))
    is_telling = (concerns_work(function) and is_traced) or function == "zeContextCreate"
    return f"ze:{function}" if is_telling else None
