"""The release, the adapter and the variables that a text gives away."""

import re

from adapter.intel.releases import RELEASES
from l0lab.symptoms.evidence import Evidence

_VARIABLE = re.compile(r"\b((?:UR_L0|SYCL_PI_LEVEL_ZERO)_[A-Z0-9_]{1,60})=[\"']?(-?[\d:]{1,20})")
_CHOICE = re.compile(r"\b(?:UR_LOADER|SYCL_UR)_USE_LEVEL_ZERO_V2=[\"']?([01])")
_RELEASE = re.compile(
    r"(?:DPC\+\+/C\+\+ Compiler|/compiler/|intel[-_](?:cmplr[-_]lib[-_]ur|sycl[-_]rt)[ =-]{1,40})"
    r" ?(20\d\d\.\d{1,2}(?:\.\d{1,2})?)"
)
_OLDER_THAN_ALL = re.compile(
    r"pi_result|ZE_DEBUG=\d: check|pi_level_zero|libsycl\.so\.[5-7]|pi_die"
)
_HINTS = {
    r"libsycl\.so\.8": ("2025",),
    r"libsycl\.so\.9": ("2026",),
    r"libur_\w{1,30}\.so\.0\.10": ("2025.0",),
    r"libur_\w{1,30}\.so\.0\.11": ("2025.1",),
}
_FOR_THE_OUTPUT = ("UR_L0_DEBUG", "UR_L0_LEAKS_DEBUG")


def read_setting(text: str, evidence: Evidence) -> None:
    """A report often lists what was tried, so a variable with two values tells nothing."""
    values: dict[str, set[str]] = {}
    for name, value in _VARIABLE.findall(text):
        values.setdefault(name.replace("SYCL_PI_LEVEL_ZERO", "UR_L0"), set()).add(value)
    evidence.variables = {
        name: min(each)
        for name, each in values.items()
        if len(each) == 1 and name not in _FOR_THE_OUTPUT
    }
    if not evidence.adapters and len(choices := set(_CHOICE.findall(text))) == 1:
        evidence.adapters.add("v2" if "1" in choices else "v1")

    named = set(_RELEASE.findall(text))
    if _OLDER_THAN_ALL.search(text) or (named and max(named) < RELEASES[0][:4]):
        evidence.releases, evidence.adapters = [], {"v1"}
        return
    for form, starts in _HINTS.items():
        if re.search(form, text):
            evidence.keep_releases(*starts)
    # A library may name the compiler that built it, which is the last of its series before it.
    evidence.keep_releases(*(".".join(each.split(".")[:2]) for each in named))
    evidence.keep_releases(*named)
