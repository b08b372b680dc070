"""The driver's live objects."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TypeVar

from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Stream
from l0sim.device.hooks import Hooks
from l0sim.device.objects import CommandList, CommandQueue, Context, ExecutableGraph, Handle

H = TypeVar("H", bound=Handle)


class Registry:
    """The live objects of each kind, in order of creation."""

    def __init__(self, scheduler: Scheduler, hooks: Hooks) -> None:
        self.live: defaultdict[str, dict[Handle, None]] = defaultdict(dict)
        self.peak: Counter[str] = Counter()
        self._made: Counter[str] = Counter()
        self._scheduler = scheduler
        self._hooks = hooks

    def add(self, handle: H, context: Context) -> H:
        """Note that the running thread's call has made `handle`."""
        kind = handle.kind
        handle.context = context
        handle.origin = self._scheduler.caller()
        handle.made_within = self._scheduler.current.within
        handle.index = self._made[kind]
        self._made[kind] += 1
        live = self.live[kind]
        live[handle] = None
        if len(live) > self.peak[kind]:
            self.peak[kind] = len(live)
        for hook in self._hooks.created:
            hook(handle)
        return handle

    def remove(self, handle: Handle) -> None:
        for hook in self._hooks.destroying:
            hook(handle)
        handle.destroyed_by = self._scheduler.caller()
        handle.destroyed_within = self._scheduler.current.within
        self.live[handle.kind].pop(handle, None)

    def everything(self) -> list[Handle]:
        return [handle for handles in self.live.values() for handle in handles]

    def streams(self) -> Iterator[Stream]:
        for handle in self.everything():
            if isinstance(handle, CommandList | CommandQueue) and handle.stream:
                yield handle.stream
            elif isinstance(handle, ExecutableGraph):
                yield from handle.streams.values()
