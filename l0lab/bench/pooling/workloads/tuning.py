"""The half of the workloads that the built-in strategies were designed and tuned on."""

from collections import deque

from adapter import Event, ProfilingInfo, QueueFlag
from l0lab.bench.pooling.workloads.lanes import COUNTER_EVENTS, OUT_OF_ORDER, Lane, Workload
from l0lab.running.sim import Sim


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


def many_threads(sim: Sim, periods: int, threads: int = 8, depth: int = 4) -> None:
    """8 threads, each with bursts of 4 on a queue of its own."""

    def work(lane: Lane) -> None:
        for _ in range(periods):
            lane.burst(depth)

    for lane in [Lane(sim) for _ in range(threads)]:
        sim.host.spawn(work, lane)


def handoff(sim: Sim, periods: int, depth: int = 8) -> None:
    """One thread launches 8 at a time, and a new thread waits for them and releases them."""
    lane = Lane(sim)
    for _ in range(periods * 2):
        sim.host.join(sim.host.spawn(lane.settle, *[lane.launch() for _ in range(depth)]))


def short_lived_queues(sim: Sim, periods: int) -> None:
    """Three queues at a time are made, used for two launches each, and released."""
    lanes = [Lane(sim) for _ in range(3)]
    for _ in range(periods * 2):
        for lane in lanes:
            lane.burst(2)
        for lane in lanes:
            sim.ur.queue_release(lane.queue)
            lane.queue = sim.queue()


def deep_pipeline(sim: Sim, periods: int, depth: int = 70) -> None:
    """A window of 70 events: the oldest is waited for and released as each new one is launched."""
    lane = Lane(sim)
    window: deque[Event] = deque()
    for _ in range(periods * (depth + 2)):
        if len(window) == depth:
            lane.settle(window.popleft())
        window.append(lane.launch())
    lane.settle(*window)


TUNING = (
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
