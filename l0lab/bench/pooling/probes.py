"""Untimed scenarios that every strategy must pass, whichever workloads are chosen."""

from adapter import Event, ProfilingInfo, QueueFlag
from l0lab.bench.pooling.workloads import COUNTER_EVENTS, OUT_OF_ORDER, Lane, Workload
from l0lab.running.sim import Sim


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


PROBES = {
    "stale-times": Workload(stale_times, COUNTER_EVENTS),
    "stray-event": Workload(stray_event, COUNTER_EVENTS),
    "early-release": Workload(early_release),
}
