"""What the built-in workloads and the probes are made of."""

from collections.abc import Callable, Mapping, Sequence

from attrs import field, frozen

from adapter import Device, Event, Queue, QueueFlag
from adapter.pooling.arguments import parameters_of
from l0lab.running.sim import Sim
from l0sim import KernelCode

PERIODS = 4
"""A workload repeats one period, and the first quarter of it is the warm-up."""
OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
COUNTER_EVENTS = {"UR_L0_USE_DRIVER_INORDER_LISTS": "1"}


@frozen
class Workload:
    body: Callable[..., None]
    """Takes the `Sim` and the number of periods, and then any parameters."""
    env: Mapping[str, str] = field(factory=dict)
    cards: int = 1

    @property
    def name(self) -> str:
        return self.body.__name__.replace("_", "-")

    @property
    def summary(self) -> str:
        return (self.body.__doc__ or "").strip().partition("\n")[0]

    @property
    def parameters(self) -> dict[str, object]:
        return parameters_of(self.body, skipped=2)


class Lane:
    """A queue and a kernel to launch on it, which is empty unless it has a duration."""

    def __init__(
        self, sim: Sim, flags: int = 0, device: Device | None = None, kernel_ns: int | None = None
    ) -> None:
        self.ur = sim.ur
        self.queue: Queue = sim.queue(flags, device)
        self.kernel = sim.kernel(KernelCode("empty", duration_ns=kernel_ns))

    def launch(self, wait: Sequence[Event] = (), event: bool = True) -> Event:
        return self.ur.enqueue_kernel_launch(self.queue, self.kernel, wait=wait, event=event)

    def settle(self, *events: Event) -> None:
        self.ur.event_wait(events)
        for event in events:
            self.ur.event_release(event)

    def burst(self, size: int) -> None:
        self.settle(*[self.launch() for _ in range(size)])
