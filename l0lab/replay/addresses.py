"""From the addresses in a log to simulated objects and memory."""

from bisect import bisect_left, bisect_right, insort
from collections import OrderedDict, deque
from typing import Generic, NamedTuple, TypeVar

from l0lab.replay.call import Value
from l0sim import Host, MemoryType, Pointer

T = TypeVar("T")
_RELEASED_KEPT = 4096
_FREED_KEPT = 2**13
_WINDOW_BYTES = 2**24
_PAGE_BYTES = 4096
_SLAB_BYTES = 2**16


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


class _Block(NamedTuple):
    pointer: Pointer
    size: int


def _stays_usm(pointer: Pointer, size: int, offset: int) -> bool:
    """Whether an address in a freed block is still meant for it.

    The pages of a large one on the host may have gone to `malloc`, whose blocks follow a header.
    """
    return pointer.allocation.type is MemoryType.DEVICE or size < _SLAB_BYTES or not offset


class AddressSpace:
    """The logged process's memory. Whatever is not known to be USM is pageable."""

    def __init__(self, host: Host, needs_real_addresses: bool) -> None:
        """Intel's binaries need those, and so get windows on the pageable memory that is used."""
        self._host = host
        self._pageable = None if needs_real_addresses else host.malloc(2**65)
        self._windows: dict[int, Pointer] = {}
        self._starts: list[int] = []
        self._blocks: References[_Block] = References()
        self._freed: OrderedDict[int, _Block] = OrderedDict()
        """The latest, until their addresses are used again. They keep their place in `_starts`."""

    @property
    def has_blocks(self) -> bool:
        return bool(self._blocks.held)

    def add(self, address: int, pointer: Pointer, size: int) -> None:
        self.reuse(address, size)
        if address not in self._blocks.held:
            insort(self._starts, address)
        self._blocks.add(address, _Block(pointer, size))

    def reuse(self, address: int, size: int) -> None:
        """Note that those addresses are in use again."""
        first = max(bisect_right(self._starts, address) - 1, 0)
        for start in self._starts[first : bisect_left(self._starts, address + size)]:
            if start in self._freed and address < start + self._freed[start].size:
                self._forget(start)

    def take(self, address: int) -> Pointer | None:
        """Return the live block that starts at `address`, which is freed from now on."""
        block = self._blocks.take(address, False)
        if block is not None and address not in self._blocks.held:
            self._freed[address] = block
            if len(self._freed) > _FREED_KEPT:
                self._forget(next(iter(self._freed)))
        return block and block.pointer

    def usm(self, address: int, strays: bool = False) -> Pointer | None:
        """Return the place in a block, live or freed. With `strays`, it may lie just outside."""
        index = bisect_right(self._starts, address)
        for start in self._starts[max(index - 1, 0) : index + 1]:
            held = self._blocks.held.get(start)
            pointer, size = held[-1] if held else self._freed[start]
            if start <= address < start + size and (
                held or _stays_usm(pointer, size, address - start)
            ):
                return pointer + (address - start)
        # No other memory shares a page with USM.
        page = address - address % _PAGE_BYTES
        for start in self._starts[max(index - 1, 0) : index + 1] if strays else ():
            if held := self._blocks.held.get(start):
                pointer, size = held[-1]
                if page < start + size and start < page + _PAGE_BYTES:
                    return pointer + (address - start)
        return None

    def _forget(self, start: int) -> None:
        del self._freed[start], self._starts[bisect_left(self._starts, start)]

    def pointer(self, value: Value, strays: bool = False) -> Pointer:
        address = value.number
        if pointer := self.usm(address, strays):
            return pointer
        if self._pageable is not None:
            return self._pageable + address
        index, offset = divmod(address, _WINDOW_BYTES)
        window = self._windows.get(index)
        if window is None or not window.fits(offset + value.reach):
            size = min(2 * (_WINDOW_BYTES + value.reach), 2**64)
            window = self._windows[index] = self._host.malloc(size)
        return window + offset
