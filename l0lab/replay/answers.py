"""The logged answers by which a program learnt that work had finished."""

from adapter import ProfilingInfo
from l0lab.replay.call import LoggedCall


def asks_status(call: LoggedCall) -> bool:
    return call["propName"].text == "UR_EVENT_INFO_COMMAND_EXECUTION_STATUS"


def said_complete(call: LoggedCall) -> bool:
    return asks_status(call) and "STATUS_COMPLETE" in call["pPropValue"].text


def asks_emptiness(call: LoggedCall) -> bool:
    return call["propName"].text == "UR_QUEUE_INFO_EMPTY"


def said_empty(call: LoggedCall) -> bool:
    # 2025.0 prints this boolean as a raw byte.
    return asks_emptiness(call) and call["pPropValue"].text.endswith(("(true)", "(1)", "(\x01)"))


def asked_time(call: LoggedCall) -> ProfilingInfo:
    """A moment that we do not know counts as the host's own, which nothing judges."""
    name = call["propName"].text.removeprefix("UR_PROFILING_INFO_")
    return ProfilingInfo.__members__.get(name, ProfilingInfo.COMMAND_QUEUED)


def said_time(call: LoggedCall) -> int:
    """Return 0 if it gave none."""
    answer = call["pPropValue"]
    return answer.target.number if call.succeeded and answer.has_target else 0
