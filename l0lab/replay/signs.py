"""What a log's calls give away of the adapter and the release that wrote them."""

import itertools
import re
from collections import Counter

from adapter.intel.interface import FORMS
from adapter.intel.releases import FIRST_WITH_V2, series_of
from l0lab.replay.call import LoggedCall
from l0lab.replay.scanner import Style
from l0lab.running.adapter_names import releases_with

_LAST_WITH_ONE_LINE = "2025.0"
_ADDED_IN = {"urEnqueueEventsWaitWithBarrierExt": "2025.1", "urDeviceWaitExp": "2026.0"}
"""Functions that the table of signatures lacks, as l0sim never calls them."""
_ONLY_IN_V2 = (
    "urGraphCreateExp",
    "urGraphDestroyExp",
    "urGraphIsEmptyExp",
    "urGraphInstantiateGraphExp",
    "urGraphExecutableGraphDestroyExp",
    "urEnqueueGraphExp",
    "urEnqueueHostTaskExp",
)
_MADE = re.compile(r"\.ph(Event|Queue|Context) = 0x\w+ \(0x([0-9a-f]{6,16})\)")
_MALLOC_ALIGNMENT = 16
_V2_EVENT_BYTES = 240  # Measured: 216 in 2025.2 and 2025.3, 240 to 2026.1, and 232 in 2026.2.
_HEAP_BYTES = 2**32
_EVENTS_TO_DECIDE = 4
_EVENTS_KEPT = 64
_FIRST_WITHOUT_WRAPPED_HANDLES = "2025.3"


def shows_sycl(call: LoggedCall) -> bool:
    """A SYCL runtime asks this of each device that it finds."""
    return call.function == "urDeviceGetInfo" and "INFO_PARENT_DEVICE" in call.text


class Signs:
    """Those of one process."""

    def __init__(self) -> None:
        self.has_start = False
        self.under_sycl = False
        self._named: str | None = None
        self._seen: set[tuple[str, Style | None]] = set()
        self._objections: Counter[str] = Counter()
        """By series: how many kinds of call it cannot have written in that way."""
        self._events: set[int] = set()
        self._others_are_aligned = True

    def note(self, call: LoggedCall, style: Style | None) -> None:
        function = call.function
        if (function, style) not in self._seen:
            self._seen.add((function, style))
            self._objections.update(FORMS.keys() - _writers(call, style))
        if shows_sycl(call):
            self.under_sycl = True
        elif function == "urPlatformGetInfo" and "over Level-Zero" in call.text:
            self._named = "v2" if "Level-Zero V2" in call.text else "v1"
        elif function in _ONLY_IN_V2 and call.succeeded:
            self._named = "v2"
        elif len(self._events) < _EVENTS_KEPT and (made := _MADE.search(call.text)):
            if made[1] != "Event":
                self.has_start |= made[1] == "Context"
                self._others_are_aligned &= not int(made[2], 16) % _MALLOC_ALIGNMENT
            elif ".hQueue = " in call.text and call.succeeded:
                self._events.add(int(made[2], 16))

    @property
    def proven_adapter(self) -> str | None:
        has_v2 = any(series >= series_of(FIRST_WITH_V2) for series in self._series)
        return self._named or (None if has_v2 else "v1")

    @property
    def adapter(self) -> str | None:
        """`v1` or `v2`, if the log proves or suggests which.

        v1 gets each event from `malloc`. v2 lays them side by side, and so off its boundary.
        """
        events = sorted(self._events)
        if self.proven_adapter or not self._others_are_aligned:
            return self.proven_adapter
        if {event % _MALLOC_ALIGNMENT for event in events} - {0} == {8}:
            return "v2"
        is_telling = self.has_start and min(self._series) >= _FIRST_WITHOUT_WRAPPED_HANDLES
        apart = all(_V2_EVENT_BYTES < b - a < _HEAP_BYTES for a, b in itertools.pairwise(events))
        return "v1" if is_telling and apart and len(events) >= _EVENTS_TO_DECIDE else None

    def releases(self, adapter: str) -> list[str]:
        """Return those that have `adapter`, and whose calls look most like the log's."""
        return [release for release in releases_with(adapter) if series_of(release) in self._series]

    @property
    def lost_its_release(self) -> bool:
        """Whether the log lacks the call at every program's start that would narrow the choice."""
        forms = {FORMS[series]["urPlatformGet"] for series in self._series}
        return len(forms) > 1

    @property
    def fits_a_release(self) -> bool:
        return not self._objections[self._series[0]]

    @property
    def _series(self) -> list[str]:
        fewest = min(self._objections[series] for series in FORMS)
        return [series for series in FORMS if self._objections[series] == fewest]


def _writers(call: LoggedCall, style: Style | None) -> set[str]:
    """Return the series that can have written `call`."""
    # The loader logs its own calls in one line to this day.
    if call.function.startswith("urLoader"):
        return set(FORMS)
    writers = _with_form(call.function, tuple(call.arguments))
    if style is not None:
        is_old = style is Style.ONE_LINE
        writers = {series for series in writers if (series <= _LAST_WITH_ONE_LINE) == is_old}
    return writers


def _with_form(function: str, parameters: tuple[str, ...]) -> set[str]:
    having = {series for series, forms in FORMS.items() if function in forms}
    alike = {series for series in having if FORMS[series][function] == parameters}
    return alike or having or {s for s in FORMS if s >= _ADDED_IN.get(function, "")}
