"""Which users of a flag have begun, at a cost that does not grow with those still queued.

A list may wait for, reset and signal one event thousands of times over.
"""

from collections import defaultdict, deque
from itertools import takewhile

from l0sim.device.commands import Command, Flag, Point

_FEW = 64


def _has_begun(user: Point) -> bool:
    return user.started if isinstance(user, Command) else bool(user.serial)


class _Backlog:
    def __init__(self) -> None:
        self.begun: list[Point] = []
        self._known: set[Point] = set()
        self._queued: defaultdict[object, deque[Point]] = defaultdict(deque)

    def catch_up(self, flag: Flag) -> None:
        new = list(takewhile(lambda user: user not in self._known, reversed(flag.users)))
        self._known.update(new)
        for user in reversed(new):
            self._queued[user.op.home].append(user)
        # The commands of a list start in order.
        for queued in self._queued.values():
            while queued and (_has_begun(queued[0]) or queued[0] not in flag.users):
                self.begun.append(queued.popleft())
        self._known.difference_update(user for user in self.begun if user not in flag.users)
        self.begun = [user for user in self.begun if user in flag.users]


class BegunUsers:
    def __init__(self) -> None:
        self._backlogs: defaultdict[Flag, _Backlog] = defaultdict(_Backlog)

    def of(self, flag: Flag) -> list[Point]:
        if len(flag.users) <= _FEW:
            self._backlogs.pop(flag, None)
            return list(filter(_has_begun, flag.users))
        backlog = self._backlogs[flag]
        backlog.catch_up(flag)
        return backlog.begun
