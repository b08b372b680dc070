"""The ways in which a request to a worker does not succeed."""

import re

from attrs import define

_MAX_LOG_LINES = 4
_MAX_LINE = 200
_CHATTER = re.compile(
    r"(Compilation|Linking|Device build) (started|done)|Options used|Failed to build device"
    r"|remark:|PLEASE submit|\s*$"
)


class NotRun(Exception):
    """A kernel cannot be run here, through no fault of the program's. The message says why."""


class TimedOut(Exception):
    """The worker took longer than the limit, and was ended."""


class Unwanted(Exception):
    """The program ended meanwhile, and so the worker was ended too."""


@define(auto_exc=True)
class Died(Exception):
    cause: str
    """The name of a signal, or else an exit status."""
    address: int | None
    """The one that was touched, where the signal tells."""
    output: bytes
    errors: bytes
    marks: bytes = b""
    """Those that the address had in each plane of the shadow."""


def gist(log: str) -> str:
    """Return the lines of a tool's output that tell, as one."""
    lines = [line.strip()[:_MAX_LINE] for line in log.splitlines() if not _CHATTER.match(line)]
    return " ".join(lines[:_MAX_LOG_LINES]).rstrip(".")
