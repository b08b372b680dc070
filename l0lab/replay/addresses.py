"""From the addresses in a log to simulated objects and memory."""

from bisect import bisect_right, insort
from collections import OrderedDict, deque
from typing import Generic, TypeVar

from l0lab.replay.call import Value
from l0sim import Host, Pointer

T = TypeVar("T")
_RELEASED_KEPT = 4096
_WINDOW_BYTES = 2**24


class References(Generic[T]):
    """What each address stands for, once for each reference that the program holds.

    One address can stand for several objects. v1 hands out an event again where v2 makes a new
    one, and a thread's release may be logged after another thread got the same address anew. In
    both cases the newest is the one to use, and the oldest the one to release.
    """

    def __init__(self) -> None:
        self.held: dict[int, deque[T]] = {}
        # A plain dict that is emptied from the front is slow to find its first key.
        self._released: OrderedDict[int, T] = OrderedDict()

    def add(self, address: int, value: T) -> None:
        self.forget_released(address)
        if address in self.held:
            self.held[address].append(value)
        else:
            self.held[address] = deque((value,))

    def forget_released(self, address: int) -> None:
        self._released.pop(address, None)

    def newest(self, address: int) -> T | None:
        """Return the object in use, or the one that the program has lately let go of."""
        values = self.held.get(address)
        return values[-1] if values else self._released.get(address)

    def take(self, address: int, remember: bool) -> T | None:
        values = self.held.get(address)
        if not values:
            return self._released.get(address)
        value = values.popleft()
        if not values:
            del self.held[address]
            if remember:
                self._released[address] = value
                if len(self._released) > _RELEASED_KEPT:
                    self._released.popitem(last=False)
        return value


class AddressSpace:
    """The logged process's memory. Whatever is not known to be USM is pageable."""

    def __init__(self, host: Host, needs_real_addresses: bool) -> None:
        """Intel's binaries need those, and so get windows on the pageable memory that is used."""
        self._host = host
        self._pageable = None if needs_real_addresses else host.malloc(2**65)
        self._windows: dict[int, Pointer] = {}
        self._starts: list[int] = []
        self._blocks: References[tuple[Pointer, int]] = References()

    @property
    def has_blocks(self) -> bool:
        return bool(self._starts)

    def add(self, address: int, pointer: Pointer, size: int) -> None:
        if address not in self._blocks.held:
            insort(self._starts, address)
        self._blocks.add(address, (pointer, size))

    def take(self, address: int) -> Pointer | None:
        """Return the block that starts at `address`, and forget it."""
        block = self._blocks.take(address, False)
        if block is not None and address not in self._blocks.held:
            del self._starts[bisect_right(self._starts, address) - 1]
        return block and block[0]

    def pointer(self, value: Value) -> Pointer:
        address = value.number
        if index := bisect_right(self._starts, address):
            start = self._starts[index - 1]
            pointer, size = self._blocks.held[start][-1]
            if address < start + size:
                return pointer if address == start else pointer + (address - start)
        if self._pageable is not None:
            return self._pageable + address
        index, offset = divmod(address, _WINDOW_BYTES)
        window = self._windows.get(index)
        if window is None or not window.fits(offset + value.reach):
            size = min(2 * (_WINDOW_BYTES + value.reach), 2**64)
            window = self._windows[index] = self._host.malloc(size)
        return window + offset
