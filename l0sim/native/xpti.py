"""The XPTI dispatcher through which a program's UR calls are heard, and what it sends."""

from pathlib import Path
from typing import Protocol

from l0sim.native.clients import Client
from l0sim.native.shim import FLAGS, c_sources, cached_library
from l0sim.system.c_compiler import c_defines

DESCRIBE = 1
"""The answer that has a function described, and then its notification sent again."""
_FIRST_VALUE = 7
"""The slot at which the `values` of a notification start."""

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


class UrListener(Protocol):
    """It is called on the simulated thread of the program's. The addresses are the program's."""

    def describe(self, client: Client, number: int, name: int, form: int) -> int:
        """Take the text that names a function's parameters as a log does, or else is empty.

        Return for how many of them the function's notifications are to bring `values`.
        """

    def hear(
        self,
        client: Client,
        number: int,
        name: int,
        arguments: int,
        stack: int,
        returns: int,
        result: int,
        lost_some: int,
        *values: int,
    ) -> int:
        """Take a UR call as it begins, or as it `returns`. Return 0 or `DESCRIBE`.

        `name` is the same for each call of a function. `arguments` is an array with the address of
        each, and `values` are the eight bytes at each, if they are at hand. `stack` is lower for a
        call inside another. With `lost_some`, the process has made UR calls inside a host function,
        where none can be sent.
        """

    def take_log(self, client: Client, text: str) -> None:
        """Take what it has written to the server's `log_path`."""


def xpti_dispatcher() -> Path:
    """Return the library. It works only in a process that has the shim preloaded."""
    sources = c_sources("shim.h", "xpti.h", "xpti/*.c")
    values = {"DESCRIBE": DESCRIBE, "FORM_BYTES": _FORM_BYTES, "FIRST_VALUE": _FIRST_VALUE}
    sources["constants.h"] += c_defines(values)
    sources["passed_on.h"] = "".join(
        f"PASSED_ON(xpti{name}, {otherwise})\n"
        for names, otherwise in (
            (_FAIL_WITHOUT_A_DISPATCHER, "failure"),
            (_GIVE_NOTHING_WITHOUT_ONE, "nothing"),
        )
        for name in names.split()
    )
    return cached_library("libze_l0sim_xpti.so.1", sources, [*FLAGS, "-Wl,-z,nodelete", "-ldl"])
