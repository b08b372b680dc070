"""Handles that are null or destroyed, and values that no enumeration defines."""

from collections.abc import Iterable
from enum import IntEnum, IntFlag
from functools import cache

from l0sim.checks import rules
from l0sim.checks.reporting import Reporter
from l0sim.device.commands import Stream
from l0sim.device.objects import CommandList, Handle
from l0sim.spec.types import ZeResult


@cache
def _all_bits(flags: type[IntFlag]) -> int:
    return sum(flag.value for flag in flags)


class ArgumentCheck:
    """The real driver would crash on a bad handle. These answers are its validation layer's."""

    def __init__(self, report: Reporter) -> None:
        self._report = report

    def not_null(self, *arguments: object) -> None:
        if None in arguments:
            result = ZeResult.INVALID_NULL_HANDLE
            self._report.refuse(rules.HANDLE_NULL, result, "was given a null handle")

    def alive(self, arguments: Iterable[object]) -> None:
        for handle in arguments:
            if isinstance(handle, Handle) and handle.destroyed_by is not None:
                self._report.refuse(
                    rules.HANDLE_STALE,
                    ZeResult.INVALID_NULL_HANDLE,
                    f"was given {handle}, which no longer exists",
                    handle.destruction,
                    about=[handle],
                )

    def immediate(self, command_list: CommandList) -> Stream:
        """Return the stream of a list that must be an immediate one."""
        if command_list.stream is None:
            problem = f"was given {command_list}, which is a regular list"
            self._report.refuse(rules.LIST_SYNC_REGULAR, ZeResult.INVALID_ARGUMENT, problem)
        return command_list.stream

    def flags(self, value: int, defined: type[IntFlag]) -> None:
        """The driver ignores bits that it does not know, so a mix-up of enumerations is silent."""
        if value and (unknown := int(value) & ~_all_bits(defined)):
            known = ", ".join(f"{flag.name} {flag.value:#x}" for flag in defined)
            problem = f"was given {unknown:#x}, which is no {defined.__name__}"
            self._report(rules.FLAGS_UNDEFINED, problem, f"The defined flags are {known}.")

    def member(self, value: int, defined: type[IntEnum]) -> None:
        if value not in list(defined):
            problem = f"was given {value}, which is no {defined.__name__}"
            self._report(rules.FLAGS_UNDEFINED, problem)
