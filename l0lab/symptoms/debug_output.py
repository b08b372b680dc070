"""The output of `UR_L0_DEBUG`, the loader's trace and UR's tracing layer, alone or mixed."""

import re
from collections import Counter, deque

from l0lab.catalogue.observations import Kind
from l0lab.symptoms.backtraces import is_fatal, is_of_the_heap
from l0lab.symptoms.evidence import MANY_POOLS, Evidence, usual_name, word_for

_NUMBER = r"(?:0x[0-9a-f]{1,16}|\d{1,20})\b"
_LINE = re.compile(
    r"ZE ---> (?P<call>\w{1,80})\((?P<operand>\w{0,80})"
    r"|\[trace\] (?P<traced>zex?[A-Z]\w{1,80})\("
    r"|\[trace\] (?:SUCCESS|ERROR) \((?P<result>\w{1,80})\) in (?P<returned>zex?[A-Z]\w{1,80})"
    rf"|calling (?P<work>ze\w{{1,80}})\(\) with {{1,2}}ZeEvent (?P<signal>{_NUMBER})"
    rf"|NumEventsInWaitList ?\d{{1,9}}:(?P<waits>(?: {_NUMBER}){{0,64}})"
    rf"|\bZeEvent = (?P<awaited>{_NUMBER})"
    r"|\bUR (?P<arrow>--->|<---) (?P<step>[^\n(]{1,200})"
    r"|---> (?P<begun>ur[A-Z]\w{1,80})(?P<rest>[^\n]*)"
    r"|<--- (?P<ended>ur[A-Z]\w{1,80})\("
    r"|(?P<other>Inserting 0x|urQueueRelease\(co|Cache empty \(|heck balance of create)"
)
_PHRASES = {
    "start": r"NOTE: Number of queue groups",
    "a regular list": r"type: regular|zeCommandQueueCreate\(",
    "a copy engine": r"create queue ordinal = [1-9]",
    "a link engine": r"create queue ordinal = 2",
    "an in-order list": r"inOrder: 1",
    "profiling events": r"Cache empty \(Host Visible: \d, Profiling: 1|flags set to: [45]\b",
    "events of the device alone": r"Cache empty \(Host Visible: 0|pool_desc_t flags set to: [04]\b",
    "counter-based events": r"Counter: 1|counter based flags",
    "events of all devices": r"Cache empty \([^\n]{1,80}Device: (?:0|0x0|nullptr)\)",
}
_QUEUE_FLAG = re.compile(r"UR_QUEUE_FLAG_(\w{1,60})")
_V1 = re.compile(
    r"Cache empty \(|\[getZeQueue\]|NumEventsInWaitList ?\d|Queue->executeCommandList"
    r"|zeHostSynchronize"
)
_V2 = re.compile(r"hQueue->|commandList(?:Manager|Locked)|Level-Zero V2|UR context created with")
_WAITS = {"ZeEvent": "zeEventHostSynchronize", "ZeFence": "zeFenceHostSynchronize"}
_POLLS = ("zeEventQueryStatus", "zeFenceQueryStatus", "urEventGetInfo", "urQueueGetInfo")
_SIGNALLERS = {
    "zeCommandListAppendSignalEvent": "an events-wait, or a barrier of an in-order queue",
    "zeCommandListAppendBarrier": "a barrier",
}
_SUBMISSIONS = ("zeCommandQueueExecuteCommandLists", "zeCommandListImmediateAppendCommandListsExp")
_SPINS = 50
_MANY_EVENTS = 200
_TAIL = 3


class _Trace:
    def __init__(self) -> None:
        self.calls: Counter[str] = Counter()
        self.recent: deque[str] = deque(maxlen=_SPINS)
        self.appends: deque[str] = deque(maxlen=_TAIL)
        self.last_line = ""
        self.awaited: int | None = None
        self.work: dict[int, tuple[str, list[int]]] = {}
        """By the event that it signals: its function, and what it waits for."""
        self.open_call: str | None = None
        self.open_step: str | None = None
        self.is_submitted = True
        self._latest_waits: list[int] = []

    def read(self, line: re.Match[str]) -> None:
        self.last_line = ""
        if function := line["call"] or line["traced"]:
            if function == "zeHostSynchronize":
                function = _WAITS.get(line["operand"], "zeCommandListHostSynchronize")
            self._note(function)
            self.last_line = function
        elif line["returned"]:
            # With this output on, the adapter waits in many short steps.
            self.last_line = line["returned"] * line["result"].endswith("NOT_READY")
            self.calls[line["returned"]] += not self.calls[line["returned"]]
        elif line["work"]:
            self._latest_waits = []
            self.work[_number(line["signal"])] = line["work"], self._latest_waits
            self.calls[line["work"]] += not self.calls[line["work"]]
        elif line["waits"] is not None:
            self._latest_waits += map(_number, line["waits"].split())
            self._latest_waits = []
        elif line["awaited"]:
            self.awaited, self.last_line = _number(line["awaited"]), _WAITS["ZeEvent"]
        elif line["step"]:
            step = re.findall(r"\w+", line["step"])
            self.open_step = step[-1] if step and line["arrow"] == "--->" else None
        elif line["begun"] and " -> " not in line["rest"]:
            self.open_call = line["begun"]
        elif function := line["begun"] or line["ended"]:
            self.open_call = None
            self._note(function)

    def _note(self, function: str) -> None:
        self.calls[function] += 1
        self.recent.append(function)
        if function in _SUBMISSIONS:
            self.is_submitted = True
        elif "Append" in function and function.startswith("ze"):
            self.appends.append(function)
            self.is_submitted = False


def read_debug_output(text: str, evidence: Evidence) -> None:
    trace = _Trace()
    for line in _LINE.finditer(text):
        trace.read(line)
    if not (trace.calls or trace.open_call or trace.open_step or "UR <---" in text):
        return
    evidence.note_calls(trace.calls)
    evidence.words |= {f"debug:{name}" for name, form in _PHRASES.items() if re.search(form, text)}
    evidence.words |= {f"flag:{flag}" for flag in _QUEUE_FLAG.findall(text)}
    evidence.words |= (
        {"flag:any"} if "urQueueCreate(." in text and "urContextCreate(" in text else set()
    )
    evidence.adapters |= {"v2"} if _V2.search(text) else {"v1"} if _V1.search(text) else set()
    evidence.is_a_log = "ur:urContextCreate" in evidence.words and "(.h" in text

    _judge_the_end(trace, text, evidence)
    _judge_growth(trace.calls, evidence)
    if not evidence.symptoms:
        busy = [name for name, _ in trace.calls.most_common() if "Append" in name or "Enq" in name]
        evidence.remarks.append(
            f"The debug output has {', '.join(busy[:3]) or 'no command'}, and does not end in a "
            "wait. If it is a part of a longer one, its last 100 lines matter most."
        )


def _judge_the_end(trace: _Trace, text: str, evidence: Evidence) -> None:
    remarks, call = evidence.remarks, trace.open_call and usual_name(trace.open_call)
    marks = [f"after:{name}" for name in trace.appends if word_for(name)] + [f"in:{call}"] * bool(
        call
    )
    under = f", under {trace.open_call}" * bool(call)
    if trace.last_line.endswith("Synchronize") and not is_fatal(text):
        remarks.append(f"The output ends in {trace.last_line}{under}, which has not returned.")
        if trace.last_line == _WAITS["ZeEvent"] and trace.awaited is not None:
            remarks += _about_the_event(trace, trace.awaited)
        may_batch = trace.calls["zeCommandListCreate"] or not evidence.is_whole("ze")
        if may_batch and not trace.is_submitted:
            remarks.append(
                "No list is executed after the last append. On a batched queue, that work would "
                "still be in an open batch, which the device has never been given."
            )
        evidence.show(Kind.HANG, *marks, "device", *["unsubmitted"] * (not trace.is_submitted))
    elif len(trace.recent) == _SPINS and set(trace.recent) <= set(_POLLS):
        polled = min(trace.recent, key=lambda name: (not name.startswith("ur"), name))
        remarks.append(f"The output ends in a loop on {polled}, for work that does not complete.")
        evidence.show(Kind.HANG, *marks, "poll", *[f"in:{polled}"] * polled.startswith("ur"))
    elif call:
        step = f", in its step {trace.open_step}" * bool(trace.open_step)
        marks += [f"at:{trace.open_step}"] * bool(trace.open_step)
        if is_fatal(text):
            remarks.append(f"The program died inside {trace.open_call}{step}.")
            evidence.show(Kind.CRASH, *marks, *["heap"] * is_of_the_heap(text))
        else:
            remarks.append(
                f"The output ends inside {trace.open_call}{step}. Unless it was cut there, that "
                "call hung or crashed."
            )
            evidence.show(Kind.STOP, *marks)


def _about_the_event(trace: _Trace, event: int) -> list[str]:
    if event in trace.work:
        function, waits = trace.work[event]
        unknown = [f"{each:#x}" for each in waits if each not in trace.work]
        more = f" That waits for {', '.join(unknown[:3])}, whose signal the text does not show."
        return [f"The event is {event:#x} ({event}). {function} signals it.{more * bool(unknown)}"]
    latest = next((each for each in reversed(trace.appends) if each in _SIGNALLERS), None)
    start = f"The event is {event:#x} ({event}), and no copy, fill or kernel here signals it."
    if latest is None:
        return [start]
    return [f"{start} The last {latest} should, which stands for {_SIGNALLERS[latest]}."]


def _judge_growth(calls: Counter[str], evidence: Evidence) -> None:
    events = calls["zeEventCreate"] - calls["zeEventDestroy"] * (not calls["zeContextDestroy"])
    commands = sum(count for name, count in calls.items() if name.startswith("zeCommandListAppend"))
    piles = ["event"] * (events >= max(_MANY_EVENTS, commands // 4))
    piles += ["event pool"] * (calls["zeEventPoolCreate"] >= MANY_POOLS)
    if piles and not any(each.kind in (Kind.GROWTH, Kind.LEAK) for each in evidence.symptoms):
        evidence.show(Kind.GROWTH, *piles)
        evidence.remarks.append(
            f"It makes {calls['zeEventCreate']:,} events and {calls['zeEventPoolCreate']:,} pools "
            f"for {commands:,} appends, so few are reused."
        )


def _number(text: str) -> int:
    return int(text, 16 if text.startswith("0x") else 10)
