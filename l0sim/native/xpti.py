"""The XPTI dispatcher through which a program's UR calls are heard, and what it sends."""

from pathlib import Path
from typing import NamedTuple

from l0sim.native.shim import FLAGS, cached_library, constants_header

UR_CALL = 2**32
"""In place of a driver function's number. The slots are a `Notification`."""
DESCRIBE = 1
"""The answer that has a notification sent again, with its `form`."""

_FORM_BYTES = 4096
_FAIL_WITHOUT_A_DISPATCHER = """
    AddMetadata DeleteTracepoint GetStashedTuple Initialize RegisterCallback SetDefaultEventType
    SetDefaultStreamID SetDefaultTraceType SetTracepointScopeData StashTuple UnregisterCallback
    UnregisterStream
"""
_GIVE_NOTHING_WITHOUT_ONE = """
    CheckTracepointScopeNotification CreateTracepoint EnableTracepointScopeNotification Finalize
    FindEvent ForceSetTraceEnabled FrameworkFinalize FrameworkInitialize GetDefaultEventType
    GetDefaultStreamID GetDefaultTraceType GetEffectiveStreamDetailLevel GetTracepointScopeData
    GetUniqueId GetUniversalId LookupEvent LookupObject LookupPayload LookupString MakeEvent
    QueryMetadata QueryPayload QueryPayloadByUID RegisterObject RegisterPayload RegisterString
    RegisterTracepointScope RegisterUserDefinedEventType RegisterUserDefinedTracePoint ReleaseEvent
    SetUniversalId TraceEnabled UnsetTracepointScopeData UnstashTuple
"""


class Notification(NamedTuple):
    """A UR call begins or returns. The addresses are the program's."""

    number: int
    name: int
    """The address of the function's name, which is the same for each call."""
    arguments: int
    """That of an array with the address of each argument."""
    stack: int
    """Where the thread's stack stood. That is lower for a call inside another."""
    returns: int
    result: int
    lost_some: int
    """Whether the process has made UR calls inside a host function, where none can be sent."""
    form: int
    """If not null, that of text which names its parameters as a log does, or else is empty."""


def xpti_dispatcher() -> Path:
    """Return the library. It works only in a process that has the shim preloaded."""
    folder = Path(__file__).with_name("c")
    sources = {
        path.name: path.read_text()
        for path in (folder / "shim.h", folder / "xpti.h", *folder.glob("xpti/*.c"))
    }
    values = {
        "UR_CALL": UR_CALL,
        "DESCRIBE": DESCRIBE,
        "FORM_BYTES": _FORM_BYTES,
        "FORM_SLOT": Notification._fields.index("form"),
    }
    defines = "".join(f"#define {name} {value}\n" for name, value in values.items())
    sources["constants.h"] = constants_header() + defines
    sources["passed_on.h"] = "".join(
        f"PASSED_ON(xpti{name}, {otherwise})\n"
        for names, otherwise in (
            (_FAIL_WITHOUT_A_DISPATCHER, "failure"),
            (_GIVE_NOTHING_WITHOUT_ONE, "nothing"),
        )
        for name in names.split()
    )
    return cached_library("libze_l0sim_xpti.so.1", sources, [*FLAGS, "-Wl,-z,nodelete", "-ldl"])
