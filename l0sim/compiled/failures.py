"""The ways in which a request to a worker does not succeed."""

from attrs import define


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
