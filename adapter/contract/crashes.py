"""Where C++ would follow a null pointer, the Python adapter reads an attribute of None."""

import traceback

from adapter.api.types import Crash
from adapter.contract import rules
from l0sim import Call, Findings

_NOT_AN_ADAPTER = ("adapter.api.", "adapter.contract.")


def report_crash(findings: Findings, call: Call, error: AttributeError) -> None:
    """Raise `Crash` if `error` is a null dereference inside an adapter."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    module = frame.f_globals.get("__name__", "")
    inside = module.startswith("adapter.") and not module.startswith(_NOT_AN_ADAPTER)
    if inside and "'NoneType'" in str(error):
        message = f"{call} crashed: the adapter read `{error.name}` through a null pointer"
        findings.add(rules.CRASH, call, message, "A real process ends with a segmentation fault.")
        raise Crash(message) from error
