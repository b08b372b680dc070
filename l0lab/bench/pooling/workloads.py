"""The built-in workloads. Each repeats one period, of which the first quarter is the warm-up."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence

from attrs import field, frozen

from adapter import Device, Event, ProfilingInfo, Queue, QueueFlag
from l0lab.running.sim import Sim
from l0sim import KernelCode

PERIODS = 4
OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
COUNTER_EVENTS = {"UR_L0_USE_DRIVER_INORDER_LISTS": "1"}
_THREADS = 8


@frozen
class Workload:
    body: Callable[[Sim, int], None]
    """Takes the number of periods."""
    env: Mapping[str, str] = field(factory=dict)
    cards: int = 1

    @property
    def summary(self) -> str:
        return (self.body.__doc__ or "").strip()


class Lane:
    """A queue and an empty kernel to launch on it."""

    def __init__(self, sim: Sim, flags: int = 0, device: Device | None = None) -> None:
        self.ur = sim.ur
        self.queue: Queue = sim.queue(flags, device)
        self._kernel = sim.kernel(KernelCode("empty"))

    def launch(self, wait: Sequence[Event] = (), event: bool = True) -> Event:
        return self.ur.enqueue_kernel_launch(self.queue, self._kernel, wait=wait, event=event)

    def settle(self, *events: Event) -> None:
        self.ur.event_wait(events)
        for event in events:
            self.ur.event_release(event)

    def burst(self, size: int) -> None:
        self.settle(*[self.launch() for _ in range(size)])


def steady(sim: Sim, periods: int) -> None:
    """Launch, wait and release, one event at a time."""
    lane = Lane(sim)
    for _ in range(periods * 12):
        lane.burst(1)


def bursts(sim: Sim, periods: int) -> None:
    """Bursts of 48, 4 and 4 events, each burst waited for and released together."""
    lane = Lane(sim)
    for size in (48, 4, 4) * periods:
        lane.burst(size)


def mixed_kinds(sim: Sim, periods: int) -> None:
    """An out-of-order queue and an in-order one, which v1 gives counter-based events."""
    unordered, ordered = Lane(sim, OUT_OF_ORDER), Lane(sim)
    for _ in range(periods):
        unordered.burst(4)
        for _ in range(6):
            ordered.burst(2)


def profiling(sim: Sim, periods: int) -> None:
    """Pairs of launches on a profiling queue, whose end times are read."""
    lane = Lane(sim, QueueFlag.PROFILING_ENABLE)
    for _ in range(periods * 6):
        events = lane.launch(), lane.launch()
        sim.ur.event_wait(events)
        for event in events:
            sim.ur.event_get_profiling_info(event, ProfilingInfo.COMMAND_END)
            sim.ur.event_release(event)


def no_events(sim: Sim, periods: int) -> None:
    """16 launches that ask for no event, then a finish. v1 makes internal events for them."""
    lane = Lane(sim)
    for _ in range(periods):
        for _ in range(16):
            lane.launch(event=False)
        sim.ur.queue_finish(lane.queue)


def phases(sim: Sim, periods: int) -> None:
    """Two devices take turns at 8 launches without events, then one has a burst of 4."""
    lanes = [Lane(sim, device=device) for device in sim.devices[:2]]
    for _ in range(periods):
        for lane in lanes:
            for _ in range(8):
                lane.launch(event=False)
            sim.ur.queue_finish(lane.queue)
        lanes[0].burst(4)


def many_devices(sim: Sim, periods: int) -> None:
    """A chain of launches round four devices, each waiting for the one before."""
    lanes = [Lane(sim, device=device) for device in sim.devices[:4]]
    for _ in range(periods * 2):
        chain: list[Event] = []
        for lane in lanes * 2:
            chain.append(lane.launch(chain[-1:]))
        lanes[0].settle(*chain)


def many_threads(sim: Sim, periods: int) -> None:
    """8 threads, each with bursts of 4 on a queue of its own."""

    def work(lane: Lane) -> None:
        for _ in range(periods):
            lane.burst(4)

    for lane in [Lane(sim) for _ in range(_THREADS)]:
        sim.host.spawn(work, lane)


def handoff(sim: Sim, periods: int) -> None:
    """One thread launches 8 at a time, and a new thread waits for them and releases them."""
    lane = Lane(sim)
    for _ in range(periods * 2):
        sim.host.join(sim.host.spawn(lane.settle, *[lane.launch() for _ in range(8)]))


def short_lived_queues(sim: Sim, periods: int) -> None:
    """Three queues at a time are made, used for two launches each, and released."""
    lanes = [Lane(sim) for _ in range(3)]
    for _ in range(periods * 2):
        for lane in lanes:
            lane.burst(2)
        for lane in lanes:
            sim.ur.queue_release(lane.queue)
            lane.queue = sim.queue()


def deep_pipeline(sim: Sim, periods: int) -> None:
    """A window of 70 events: the oldest is waited for and released as each new one is launched."""
    lane = Lane(sim)
    window: deque[Event] = deque()
    for _ in range(periods * 72):
        if len(window) == 70:
            lane.settle(window.popleft())
        window.append(lane.launch())
    lane.settle(*window)


WORKLOADS = {
    workload.body.__name__.replace("_", "-"): workload
    for workload in (
        Workload(steady),
        Workload(bursts),
        Workload(mixed_kinds, COUNTER_EVENTS),
        Workload(profiling),
        Workload(no_events),
        Workload(phases, cards=2),
        Workload(many_devices, cards=4),
        Workload(many_threads),
        Workload(handoff),
        Workload(short_lived_queues),
        Workload(deep_pipeline),
    )
}
