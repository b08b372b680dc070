"""Tells when the program has waited for a command, which may be later than its adapter has."""

from collections.abc import Callable
from typing import Any

from l0sim.device.commands import Command
from l0sim.device.intents import Intents
from l0sim.device.ordering import Unseen

_LOOKS_FOR_A_WAIT = 512
"""A program may make many waits while much else stays unwaited, so not each has a look at all."""


class Unwaited(Unseen[Command]):
    """`on_waited` comes before the wait returns, unless `Command.known_at` says otherwise."""

    def __init__(self, on_waited: Callable[[Command], None], intents: Intents | None) -> None:
        """With no `intents`, the adapter's wait counts."""
        super().__init__()
        self._on_waited = on_waited
        self._intents = intents
        self._only_seen: list[Command] = []
        self._credit = 0

    def pop(self, command: Command, *default: Any) -> None:
        """The order calls this as the host sees it."""
        super().pop(command, *default)
        if self._intents is None or command.is_known:
            return self._on_waited(command)
        if not self._only_seen:
            self._intents.on_known.append(self._look)
        self._only_seen.append(command)
        self._credit += 1

    def _look(self) -> None:
        self._credit += _LOOKS_FOR_A_WAIT
        if self._credit < len(self._only_seen):
            return
        known = [each for each in self._only_seen if each.is_known]
        self._only_seen = [each for each in self._only_seen if not each.is_known]
        self._credit = 0
        if self._intents and not self._only_seen:
            # The list is being gone through.
            self._intents.on_known = [each for each in self._intents.on_known if each != self._look]
        for command in known:
            self._on_waited(command)
