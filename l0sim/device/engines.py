"""What it costs to give an engine work, alone or shared between lists."""

import heapq

from attrs import frozen

from l0sim.core.locks import HeldUp
from l0sim.device.ordering import Node
from l0sim.profiles.schema import Costs


class Engine:
    """Hardware that starts commands one by one, and runs a fixed number of them at once.

    It is shared while it has work of another list that the host has not seen end. The driver then
    sends commands through a scheduler on the device, which costs time on both sides.
    """

    __slots__ = (
        "_costs",
        "_free_at_ns",
        "_last_admitted",
        "_last_started",
        "_next_start_ns",
        "_switch_ns",
        "_unlocked_at_ns",
        "name",
    )

    def __init__(self, name: str, lanes: int, switch_ns: int, costs: Costs) -> None:
        self.name = name
        self._costs = costs
        self._switch_ns = switch_ns
        self._free_at_ns = [0] * lanes
        self._next_start_ns = self._unlocked_at_ns = 0
        self._last_admitted: tuple[Node, object] | None = None
        self._last_started: tuple[Node, object] | None = None

    def __repr__(self) -> str:
        return self.name

    def admit(self, work: Node, stream: object, now_ns: int, held_up: list[HeldUp]) -> int:
        """Return the host time that other threads and lists add to the append of `work`."""
        added_ns = self._unlocked_at_ns - now_ns
        if added_ns <= 0:
            added_ns = 0
        else:
            for hook in held_up:
                hook(f"the driver's lock of {self}", now_ns, now_ns + added_ns, True)
        self._unlocked_at_ns = now_ns + added_ns + self._costs.submit_lock_ns
        last, self._last_admitted = self._last_admitted, (work, stream)
        if last is not None and last[1] is not stream and not last[0].seen:
            added_ns += self._costs.append_shared_ns
        return added_ns

    def reserve(
        self, work: Node, stream: object, waits_on_pool: bool, ready_ns: int, run_ns: int
    ) -> int:
        """Book the lane that is free first, and return the start time."""
        start_ns = max(ready_ns, self._next_start_ns, self._free_at_ns[0])
        last, self._last_started = self._last_started, (work, stream)
        if last is not None and last[1] is not stream and not last[0].seen:
            start_ns += self._switch_ns + waits_on_pool * self._costs.pooled_switch_ns
        self._next_start_ns = start_ns + self._costs.dispatch_ns
        heapq.heapreplace(self._free_at_ns, start_ns + run_ns)
        return start_ns


@frozen(repr=False)
class Stall:
    """The owner of the flag that a stalled engine's commands wait for."""

    engine: Engine
    fault: str

    def __repr__(self) -> str:
        return f"its engine, {self.engine}"
