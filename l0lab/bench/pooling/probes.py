"""Untimed scenarios that every strategy must pass, whichever workloads are chosen."""

from adapter import Event, ProfilingInfo, QueueFlag
from l0lab.bench.pooling.workloads.lanes import COUNTER_EVENTS, OUT_OF_ORDER, Lane, Workload
from l0lab.running.sim import Sim

_TURN_NS = 10**6


def stale_times(sim: Sim, periods: int) -> None:
    """An event that no kernel signals must not report the times of an earlier launch."""
    ur = sim.ur
    for flags in (0, OUT_OF_ORDER):
        lane = Lane(sim, QueueFlag.PROFILING_ENABLE | flags)
        ends: list[int] = []
        for turn in range(periods):
            event = ur.enqueue_events_wait(lane.queue, event=True) if turn % 2 else lane.launch()
            ur.event_wait([event])
            end_ns = ur.event_get_profiling_info(event, ProfilingInfo.COMMAND_END)
            if turn % 2:
                sim.expect(ends.count(end_ns), 0, "earlier launches whose times an event gave")
            else:
                ends.append(end_ns)
            ur.event_release(event)


def stray_event(sim: Sim, periods: int) -> None:
    """One idle event of another kind must not stop the reuse of the rest."""
    Lane(sim, OUT_OF_ORDER).burst(1)
    lane = Lane(sim)
    for _ in range(periods * 4):
        lane.burst(10)


def early_release(sim: Sim, periods: int) -> None:
    """Events are released while pending, on each kind of queue, and the data must still arrive."""
    ur = sim.ur
    kinds = 0, OUT_OF_ORDER, QueueFlag.SUBMISSION_BATCHED, QueueFlag.DISCARD_EVENTS
    queues = [sim.queue(flags) for flags in kinds]
    memory = sim.usm("host", 64)
    for turn in range(periods):
        held: list[Event] = []
        for step, queue in enumerate(queues[turn % 4 :] + queues[: turn % 4]):
            pattern = bytes([4 * turn + step])
            ur.enqueue_usm_fill(queue, sim.usm("device", 64), pattern, 64)
            held.append(ur.enqueue_usm_fill(queue, memory, pattern, 64, wait=held[:], event=True))
            if step:
                ur.event_release(held.pop(0))
        ur.event_wait(held)
        ur.event_release(held.pop())
        sim.expect(sim.host.read(memory, 64), pattern * 64, "the last fill")


def take_turns(sim: Sim, periods: int) -> None:
    """Threads use the strategy one after another, and only time lies between their turns."""
    host = sim.host
    lanes = [Lane(sim, flags) for flags in (0, 0, OUT_OF_ORDER)]
    left: list[Event] = []

    def work(number: int) -> None:
        for turn, size in enumerate((40, 2)):
            host.sleep(max(0, (1 + number + turn * len(lanes)) * _TURN_NS - host.now_ns))
            others, left[:] = left[:], []
            lanes[number].burst(size)
            # The next thread releases these, so that they go back to a list of this one's queue.
            left.extend(lanes[number].launch() for _ in range(2))
            if others:
                lanes[number].settle(*others)

    for thread in [host.spawn(work, number) for number in range(len(lanes))]:
        host.join(thread)
    lanes[0].settle(*left)


def contention(sim: Sim, periods: int) -> None:
    """Threads overlap, on a queue that they share and on their own, and their data must arrive."""
    ur, shared = sim.ur, Lane(sim)

    def work(number: int) -> None:
        memory = sim.usm("host", 8)
        for turn in range(periods // 2):
            own = Lane(sim, OUT_OF_ORDER * (number % 2) | QueueFlag.PROFILING_ENABLE * turn)
            own.launch(event=False)
            for step, lane in enumerate((shared, own, shared, own)):
                pattern = bytes([16 * turn + step])
                fill = ur.enqueue_usm_fill(lane.queue, memory, pattern, 8, event=True)
                lane.settle(fill, *[lane.launch() for _ in range(number % 2)])
                sim.expect(sim.host.read(memory, 8), pattern * 8, "the fill that was waited for")
            ur.queue_release(own.queue)

    for number in range(4):
        sim.host.spawn(work, number)


def late_release(sim: Sim, periods: int) -> None:
    """One thread releases a queue's events while another releases the queue."""
    for _ in range(periods):
        lane = Lane(sim)
        events = [lane.launch() for _ in range(3)]
        sim.ur.event_wait(events)
        releasers = [sim.host.spawn(sim.ur.event_release, event) for event in events]
        sim.host.sleep(100)
        sim.ur.queue_release(lane.queue)
        for thread in releasers:
            sim.host.join(thread)


PROBES = {
    probe.name: probe
    for probe in (
        Workload(stale_times, COUNTER_EVENTS),
        Workload(stray_event, COUNTER_EVENTS),
        Workload(early_release),
        Workload(take_turns),
        Workload(contention),
        Workload(late_release),
    )
}
TIMED = "stale-times", "stray-event", "early-release"
"""These run on the adapter itself, under the `timed` schedule."""
AT_A_QUEUES_END = "late-release"
"""To mend a fault that only this one finds costs no command any time, so the ranking stands."""


def searched(seeds: int) -> list[tuple[str, str]]:
    """Return the probes that look for races, each with a schedule."""
    drawn = [f"{kind}:{seed}" for seed in range(seeds) for kind in ("random", "pct")]
    return [
        ("take-turns", "timed"),
        *(("contention", schedule) for schedule in ("timed", "lazy", *drawn)),
        *(("early-release", schedule) for schedule in ("lazy", *drawn[::2])),
        *((AT_A_QUEUES_END, schedule) for schedule in ("timed", *drawn[::2])),
    ]
