"""Backtraces from gdb, lldb, Valgrind, a sanitizer, glibc, LLVM's signal handler or Windows."""

import re
from typing import NamedTuple

from l0lab.catalogue.observations import Kind
from l0lab.symptoms.evidence import Evidence, usual_name

_FRAME = re.compile(
    r"#(?P<number>\d{1,4}):?[ \t]{1,8}(?P<numbered>[^\n]{1,2000})"
    r"|\b(?P<verb>at|by) 0x[0-9A-F]{4,16}: (?P<valgrinds>[^\n]{1,2000})"
    r"|(?P<glibcs>\blib[\w.+-]{1,80}\([\w+]{0,500}\) ?\[0x[0-9a-f]{1,16}\])"
    r"|(?P<bare>\b\d{1,3} {1,3}lib[\w.+-]{1,80} {1,60}0x[0-9a-f]{16}\b[^\n]{0,2000})"
    r"|(?P<of_windows>\b\w{1,80}\.dll![^\n]{1,2000})"
)
_LOOKS_LIKE_ONE = re.compile(r"0x[0-9a-f]{2}|[\w>?] ?\(")
_ADDRESS = re.compile(
    r"^(?:\d+ +lib\S+ +)?(?:0x(?P<digits>[0-9a-f]+) *(?:in +)?)?(?:\S+`|\w+\.dll!)?"
)
_NAME = re.compile(r"(?:\(anonymous namespace\)|[^(])*")
_TEMPLATE = re.compile(r"<[^<>]*>")
_MANGLED = re.compile(r"\b_ZN?K?((?:\d+\w+))")
_ENTRY_POINT = re.compile(r"ur[A-Z]\w+")
_ADAPTER = re.compile(r"ur_adapter_level_zero|level_zero[:/]|pi_level_zero|2ur10level_zero")
_V2 = re.compile(r"level_zero_v2|level_zero/v2/|\bv2::|ur_command_list_manager")
_V1 = re.compile(r"level_zero\.(?:so|dll)|\bv1::|pi_level_zero")
_DRIVER = re.compile(r"libze_|ze_intel_gpu|\bL0::|\bNEO::|\bzex?[A-Z]\w+ ?\(")
_OTHER_ADAPTER = re.compile(r"(?:ur_adapter_|adapters/)(?:cuda|hip|opencl|native_cpu|offload)")
_LOCK = re.compile(r"pthread_(?:mutex|rwlock)\w*lock|lll_lock_wait|shared_mutex")
_WAIT = re.compile(r"sched_yield|[sS]ynchronize|ioctl|[wW]aitFor|nanosleep|[qQ]ueryStatus")
_FATAL_FRAME = re.compile(r"\b(?:__GI_)?(?:abort|raise|die)\b|signal handler called|SignalHandler")
_FATAL = re.compile(
    r"\bSIG(?:SEGV|ABRT|BUS|ILL)\b|Segmentation fault|[Aa]ccess violation|Sanitizer: [\w-]"
)
_HEAP = re.compile(
    r"heap-use-after-free|double free|free\(\): |malloc\(\): |corrupted (?:size|double-linked)"
    r"|Invalid (?:read|write) of size|malloc_printerr"
)
_MAX_STACKS = 8
_INNER_FRAMES = 3
_NULL_CALL = (
    "The adapter called through a null pointer. It looks the driver's extensions up as it starts, "
    "so the Level Zero loader and driver are likely older than it expects, or do not match."
)
_NULL_GRAPH_CALL = (
    "For this function that is intel/llvm #22958 and #23034, where UR_LOADER_USE_LEVEL_ZERO_V2=0 "
    "is reported to avoid it. It goes by what is installed, and l0sim does not model it."
)


class _Frame(NamedTuple):
    name: str
    """The function's own, without its scope."""
    text: str
    is_null: bool


def read_backtraces(text: str, evidence: Evidence) -> None:
    stacks = _stacks(text)
    ours = [each for each in stacks if _is_ours(each)]
    distinct = [*{tuple(frame.name for frame in each): each for each in ours}.values()]
    evidence.has_threads |= len(ours) > 1
    if ours:
        has_died, in_the_heap = is_fatal(text), is_of_the_heap(text)
        for stack in distinct[:_MAX_STACKS]:
            _judge(stack, has_died and stack is ours[0], in_the_heap, evidence)
    elif stacks and evidence.remarks:
        evidence.remarks.append("The backtrace has no frame of the Level Zero adapter or driver.")


def is_fatal(text: str) -> bool:
    return bool(_FATAL.search(text)) or is_of_the_heap(text)


def is_of_the_heap(text: str) -> bool:
    return bool(_HEAP.search(text))


def _stacks(text: str) -> list[list[_Frame]]:
    stacks: list[list[_Frame]] = []
    last = -1
    for found in _FRAME.finditer(text):
        line = found["numbered"] or found["valgrinds"] or found[0]
        if not (found["of_windows"] or _LOOKS_LIKE_ONE.search(line)):
            continue
        number = int(found["number"]) if found["number"] else -1
        if not stacks or found["verb"] == "at" or 0 <= number <= last:
            stacks.append([])
        last = number
        # gdb breaks a long line before its library or file.
        rest = re.match(
            r"\n[^\n#]{0,80}\b(?:from|at) \S{1,500}", text[found.end() : found.end() + 600]
        )
        stacks[-1].append(_frame(line + (rest[0] if rest and found["number"] else "")))
    return stacks


def _frame(line: str) -> _Frame:
    start = _ADDRESS.match(line)
    assert start is not None
    is_null = bool(start["digits"]) and not int(start["digits"], 16)
    if mangled := _MANGLED.search(line):
        return _Frame(_last_of_mangled(mangled[1]), line, is_null)
    rest = line[start.end() :]
    if symbol := re.match(r"lib[\w.+-]+\((\w*)", rest):
        return _Frame(symbol[1], line, is_null)
    name = _NAME.match(rest)
    assert name is not None
    plain = name[0]
    for _ in range(8):
        plain = _TEMPLATE.sub("", plain)
    words = re.findall(r"[\w~]+", re.split(r" (?:at |from |\+ |/|Line )|\+0x", plain)[0])
    return _Frame(words[-1] if words else "", line, is_null)


def _last_of_mangled(rest: str) -> str:
    name = ""
    while length := re.match(r"\d{1,3}", rest):
        end = length.end() + int(length[0])
        name, rest = rest[length.end() : end], rest[end:]
    return name


def _is_ours(stack: list[_Frame]) -> bool:
    text = "\n".join(frame.text for frame in stack)
    if _OTHER_ADAPTER.search(text):
        return False
    has_an_entry = any(_ENTRY_POINT.fullmatch(frame.name) for frame in stack)
    return has_an_entry or any(each.search(text) for each in (_ADAPTER, _DRIVER))


def _judge(stack: list[_Frame], has_died: bool, in_the_heap: bool, evidence: Evidence) -> None:
    text = "\n".join(frame.text for frame in stack)
    evidence.adapters |= {"v2"} if _V2.search(text) else {"v1"} if _V1.search(text) else set()
    entries = [at for at, frame in enumerate(stack) if _ENTRY_POINT.fullmatch(frame.name)]
    entry = usual_name(stack[entries[-1]].name) if entries else None
    within = stack[: entries[-1]] if entries else stack
    own = [
        frame.name
        for frame in within
        if frame.name not in ("", "die", entry)
        and any(each.search(frame.text) for each in (_ADAPTER, _V2))
        and "std::" not in frame.text.partition("(")[0]
    ]
    inner = list(dict.fromkeys(own))[:_INNER_FRAMES]
    top = "\n".join(frame.text for frame in stack[: max(len(within), 1)])
    marks = [*(f"at:{name}" for name in inner), *[f"in:{entry}"] * bool(entry)]
    place = " under ".join(filter(None, [next(iter(inner), None), entry])) or "the driver"

    if has_died or stack[0].is_null or _FATAL_FRAME.search(top):
        evidence.remarks.append(f"The backtrace is of a crash in {place}.")
        if in_the_heap:
            evidence.remarks.append("Freed memory was used, or the heap is corrupt.")
        evidence.show(Kind.CRASH, *marks, *["heap"] * in_the_heap)
        if stack[0].is_null and inner:
            is_of_graphs = "GraphCapture" in inner[0]
            evidence.remarks += [_NULL_CALL, _NULL_GRAPH_CALL][: 1 + is_of_graphs]
            evidence.has_a_known_cause |= is_of_graphs
    elif _LOCK.search(top):
        evidence.remarks.append(f"A thread waits for a lock in {place}.")
        evidence.show(Kind.HANG, *marks, "lock")
    elif _WAIT.search(top) or _DRIVER.search(top):
        evidence.remarks.append(
            f"A thread waits for the device in {place}. If that never ends, what it waits for was "
            "never submitted, or was reset before it looked."
        )
        evidence.show(Kind.HANG, *marks, "device")
    else:
        evidence.remarks.append(f"A thread is in {place}. The text does not say why it stopped.")
        evidence.show(Kind.STOP, *marks)
