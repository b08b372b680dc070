"""What a generated program may use, on each adapter and in each of Intel's releases."""

from adapter.intel.releases import RELEASES, Release
from l0lab.running.adapter_names import plain_adapter, python_adapter

_FIRST = RELEASES[0]
_ALWAYS = {"v1": _FIRST, "v2": _FIRST}
_SINCE: dict[str, dict[str, str]] = {
    "core": _ALWAYS,
    "buffers": _ALWAYS,
    "cards": _ALWAYS,
    "command-buffer-updates": {"v1": "2025.2.0", "v2": "2025.3.0"},
    "command-buffers": _ALWAYS,
    "device-loss": _ALWAYS,
    "devices": _ALWAYS,
    "faults": _ALWAYS,
    "frees": _ALWAYS,
    "graphs": {"v2": "2026.2.0"},
    "hints": _ALWAYS,
    "host-tasks": {"v2": "2026.0.0"},
    "kernels": _ALWAYS,
    "launch-properties": {},
    "low-power": {"v1": "2025.1.0"},
    "native-events": _ALWAYS,
    "native-queues": _ALWAYS,
    "odd-fills": _ALWAYS,
    "ordered-memory": {"v1": "2025.2.0", "v2": "2025.3.0"},
    "polling": _ALWAYS,
    "queue-lifetimes": _ALWAYS,
    "rounds": _ALWAYS,
    "row-fills": {},
    "rows": _ALWAYS,
    "threads": _ALWAYS,
    "timestamps": _ALWAYS,
    "variables": {"v1": _FIRST},
}
"""The first release in which programs use each feature, by adapter."""
FEATURES = frozenset(_SINCE)
_LACKED_IN_PYTHON = {"v1": {"graphs", "host-tasks"}, "v2": {"variables"}}


def features_in(release: str, adapter: str) -> frozenset[str]:
    return frozenset(
        feature
        for feature, since in _SINCE.items()
        if adapter in since and Release(release).is_at_least(since[adapter])
    )


def features_of(adapter: str) -> frozenset[str]:
    """Someone's own build is taken for the latest release."""
    if kind := python_adapter(adapter):
        # A preset refuses a 2D fill, as every release does.
        refused = {"row-fills"} if "@" in adapter else set()
        return FEATURES - refused - _LACKED_IN_PYTHON.get(kind, FEATURES - {"core"})
    release = Release.parse(adapter).version if adapter.startswith("intel:") else RELEASES[-1]
    if kind := plain_adapter(adapter):
        return features_in(release, kind)
    return features_in(release, "v1") & features_in(release, "v2")
