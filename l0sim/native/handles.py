"""The numbers by which C knows our objects."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import count

# Far from any real address, so that a program that reads through a handle stops at once.
_FIRST = 0x0AB0_0000_0000
# libstdc++'s smallest hash maps have 13 and 29 buckets. With all handles in one bucket, the order
# of such a map depends only on its own insertions, and not on how many other handles were made.
_STEP = 64 * 13 * 29
_LATER = count(_FIRST + (_STEP << 14), _STEP)
_DESTROYED_TO_REMEMBER = 1 << 12
"""Each keeps its last command alive. An older one is still refused, though not by name."""


class Handles:
    """No number is used twice, so the use of a destroyed object is always caught."""

    def __init__(self, permanent: Sequence[object]) -> None:
        """The `permanent` objects get the same numbers on every machine of one profile."""
        self._objects = dict(zip(count(_FIRST, _STEP), permanent, strict=False))
        self.get: Callable[[int], object] = self._objects.get
        """Returns the object, or None if the number is no handle."""
        self._numbers = {id(thing): number for number, thing in self._objects.items()}
        self._destroyed: deque[int] = deque()

    def number_of(self, thing: object) -> int:
        if thing is None:
            return 0
        number = self._numbers.get(id(thing))
        if number is None:
            number = self._numbers[id(thing)] = next(_LATER)
            self._objects[number] = thing
        return number

    def retire(self, thing: object) -> None:
        """Note that `thing` is destroyed. It is kept for a while, to name it in a finding."""
        if number := self._numbers.get(id(thing)):
            self._destroyed.append(number)
            if len(self._destroyed) > _DESTROYED_TO_REMEMBER:
                self._numbers.pop(id(self._objects.pop(self._destroyed.popleft(), None)), None)
