"""The driver lists that no queue is using."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from adapter.common.device import Device
from adapter.common.locks import AdapterLock
from adapter.v1.lists import CommandList, ListKind
from l0sim import ZeCommandList


class ListCache:
    """The idle lists of a context, by device and engine type. The oldest match goes first."""

    def __init__(self, lock: AdapterLock) -> None:
        self._lock = lock
        self._idle: defaultdict[tuple[Device, bool], dict[ZeCommandList, ListKind]]
        self._idle = defaultdict(dict)

    def put(self, device: Device, command_list: CommandList) -> None:
        with self._lock:
            self._idle[device, command_list.is_copy][command_list.ze] = command_list.kind

    def forget(self, device: Device, command_list: CommandList) -> None:
        with self._lock:
            self._idle[device, command_list.is_copy].pop(command_list.ze, None)

    @contextmanager
    def taking(
        self, device: Device, is_copy: bool, suits: Callable[[ZeCommandList, ListKind], bool]
    ) -> Iterator[tuple[ZeCommandList, ListKind] | None]:
        """Give the list that suits, if any. It stays in the cache if the block fails."""
        with self._lock:
            idle = self._idle[device, is_copy]
            found = next((entry for entry in idle.items() if suits(*entry)), None)
            yield found
            if found is not None:
                del idle[found[0]]

    def everything(self) -> list[ZeCommandList]:
        """Compute lists come first, and of each type those of the newest device, as upstream."""
        places = [p for is_copy in (False, True) for p in reversed(self._idle) if p[1] == is_copy]
        return [command_list for place in places for command_list in self._idle[place]]
