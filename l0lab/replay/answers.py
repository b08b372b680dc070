"""The logged answers by which a program learnt that work had finished."""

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
