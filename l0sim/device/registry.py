"""The driver's live objects."""

from collections import Counter, defaultdict
from typing import TypeVar

from l0sim.core.calls import Call
from l0sim.device.hooks import Hooks
from l0sim.device.objects import Context, Handle

H = TypeVar("H", bound=Handle)


class Registry:
    """The live objects of each kind, in order of creation."""

    def __init__(self, hooks: Hooks) -> None:
        self.live: defaultdict[str, dict[Handle, None]] = defaultdict(dict)
        self.peak: Counter[str] = Counter()
        self._made: Counter[str] = Counter()
        self._hooks = hooks

    def add(self, handle: H, context: Context, origin: Call) -> H:
        kind = handle.kind
        handle.context = context
        handle.origin = origin
        handle.index = self._made[kind]
        self._made[kind] += 1
        live = self.live[kind]
        live[handle] = None
        if len(live) > self.peak[kind]:
            self.peak[kind] = len(live)
        for hook in self._hooks.created:
            hook(handle)
        return handle

    def remove(self, handle: Handle, call: Call) -> None:
        for hook in self._hooks.destroying:
            hook(handle)
        handle.destroyed_by = call
        self.live[handle.kind].pop(handle, None)

    def everything(self) -> list[Handle]:
        return [handle for handles in self.live.values() for handle in handles]
