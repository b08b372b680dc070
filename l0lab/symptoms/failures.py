"""Aborts and error codes."""

import re
from collections import deque
from contextlib import suppress
from itertools import islice

from adapter import UrResult
from l0lab.catalogue.observations import Kind
from l0lab.symptoms.evidence import Evidence, usual_name
from l0sim import ZeResult

_ABORT = re.compile(r"\b(?:ur_die|pi_die): ([ -~]{1,200})")
_NAMED = re.compile(r"\b(?:UR_RESULT_ERROR|ZE_RESULT_ERROR|PI_ERROR)_([A-Z_]{1,60})\b")
_OF_UR = re.compile(
    r"\b(?:ur[A-Z]\w{1,80} returned|level_zero backend failed with error:) (\d{1,10})\b"
)
_OF_THE_DRIVER = re.compile(r"\b(0x7[08f][0-9a-f]{6}|18790481\d\d|20132659\d\d)\b", re.IGNORECASE)
_THE_DRIVER = re.compile(r"\bze[A-Z:_]|level.zero|\bL0\b", re.IGNORECASE)
_FUNCTION = re.compile(r"\b(ur[A-Z]\w{1,80}|zex?[A-Z]\w{1,80})")
_OTHER_BACKEND = re.compile(r"\b(?:cuda|hip|opencl|native_cpu) backend|UR (?:CUDA|HIP) ERROR", re.I)
_PROBES = re.compile(
    r"GetExtensionFunctionAddress|(?:Device|Platform|Adapter|Kernel)Get|zes?Init|zes[A-Z]"
)
_RUNS_OUT = "OUT_OF_HOST_MEMORY", "OUT_OF_DEVICE_MEMORY", "OUT_OF_RESOURCES"
_NO_MEMORY = (
    "The driver could not allocate. If it comes only after a long run, look for events or pools "
    "that pile up. Some drivers also give it after a kernel's bad access."
)
_MEANINGS = {
    **dict.fromkeys(_RUNS_OUT, _NO_MEMORY),
    "DEVICE_LOST": "The device was reset. The usual causes are a kernel that touches freed memory "
    "or goes out of bounds, and one that runs past the system's time limit.",
    "UNKNOWN": "The adapter has no code for what the driver said, or caught an exception.",
    "PROFILING_INFO_NOT_AVAILABLE": "The event has no times. Its queue needs the profiling flag.",
    "UNSUPPORTED_FEATURE": "The adapter or the driver does not have what was asked for.",
    "UNINITIALIZED": "The loader has no such function, or the driver has been torn down.",
    "INVALID_NULL_HANDLE": "A handle was null. The adapter may have kept one from a failed call.",
    "INVALID_EVENT": "The event was released, or is of another context.",
}
_ABORTS = {
    "internal event": "It was asked to wait for an event that it takes for one of its own. So the "
    "event was released once too often, by the program or by the adapter.",
    "host-visible": "It was asked to wait for an event that the host cannot see.",
    "unreleased events": "An event was given back to its pool twice.",
    "already released": "A buffer was used after its last release.",
}
_MAX_EACH = 4
_MAX_READ = 2000
"""Of the codes at the start of a text, and of those at its end."""
_LINE_REACH = 4000


def read_aborts(text: str, evidence: Evidence) -> None:
    # Whatever quotes or brackets the line is no part of the message.
    messages = (
        re.split(r"""["`|<\\]|  """, each)[0].strip(" .'!") for each in _ABORT.findall(text)
    )
    for message in [*dict.fromkeys(filter(None, messages))][:_MAX_EACH]:
        meaning = next((said for words, said in _ABORTS.items() if words in message), "")
        evidence.remarks.append(f'The adapter aborted on purpose: "{message}". {meaning}'.strip())
        evidence.show(Kind.ABORT, message)


def read_error_codes(text: str, evidence: Evidence) -> None:
    found: dict[str, str | None] = {}
    for pattern in (_NAMED, _OF_UR, _OF_THE_DRIVER):
        matches = pattern.finditer(text)
        for match in [*islice(matches, _MAX_READ), *deque(matches, _MAX_READ)]:
            before = text[max(match.start() - _LINE_REACH, 0) : match.start()].rpartition("\n")[2]
            line = before + text[match.start() : match.end() + 200].partition("\n")[0]
            code = match[1] if pattern is _NAMED else _name_of(match[1], pattern is _OF_UR)
            is_alone = len(text) < 40
            if pattern is _OF_THE_DRIVER and not (is_alone or _THE_DRIVER.search(line)):
                continue
            function = next(iter(_FUNCTION.findall(line)), None)
            # That is how older releases end a leak table that does not balance.
            if (function, code) == ("urAdapterRelease", "INVALID_MEM_OBJECT"):
                continue
            if code and not (_PROBES.search(function or "") or _OTHER_BACKEND.search(line)):
                # The driver's call comes first, and the program's tells more.
                is_better = function and not (found.get(code) or "").startswith("ur")
                found[code] = function if is_better else found.get(code)
    for code, function in [*found.items()][:_MAX_EACH]:
        meaning = _MEANINGS.get(code, "")
        evidence.remarks.append(f"{function or 'A call'} failed with {code}. {meaning}".strip())
        evidence.words.add(f"failure:{'no memory' if code in _RUNS_OUT else code}")
        is_of_ur = function is not None and function.startswith("ur")
        evidence.show(Kind.ERROR, code, *[f"in:{usual_name(function or '')}"] * is_of_ur)
        if code in _RUNS_OUT:
            evidence.show(Kind.GROWTH)


def _name_of(number: str, is_of_ur: bool) -> str | None:
    value = int(number, 16 if number[:2].lower() == "0x" else 10)
    with suppress(ValueError):
        return (UrResult(value) if is_of_ur else ZeResult(value)).name if value else None
    return None
