"""Workloads that no strategy was tuned on. The recorded ones belong with them."""

from adapter import Event, QueueFlag
from l0lab.bench.pooling.workloads.lanes import OUT_OF_ORDER, Lane, Workload
from l0lab.running.sim import Sim
from l0sim import KernelCode


def server(sim: Sim, periods: int, threads: int = 8, depth: int = 6) -> None:
    """8 threads on two cards share a kernel. A request is 6 launches and a wait for the last."""
    ur, kernel = sim.ur, sim.kernel(KernelCode("request", duration_ns=2000))

    def serve(lane: Lane) -> None:
        lane.kernel = kernel
        for _ in range(periods):
            events = [lane.launch() for _ in range(depth)]
            ur.event_wait(events[-1:])
            for event in events:
                ur.event_release(event)

    for lane in [Lane(sim, device=sim.devices[number % 2]) for number in range(threads)]:
        sim.host.spawn(serve, lane)


def shared_queue(sim: Sim, periods: int, threads: int = 4, depth: int = 3) -> None:
    """4 threads share one out-of-order queue, each with bursts of 3."""
    lane = Lane(sim, OUT_OF_ORDER, kernel_ns=3000)

    def work() -> None:
        for _ in range(periods * 2):
            lane.burst(depth)

    for _ in range(threads):
        sim.host.spawn(work)


def producer_consumer(sim: Sim, periods: int, depth: int = 6) -> None:
    """One thread launches, up to 6 ahead of a second one that waits and releases."""
    lane, host = Lane(sim, kernel_ns=2000), sim.host
    launched: list[Event] = []
    settled = 0

    def consume() -> None:
        nonlocal settled
        while settled < periods * depth * 4:
            if settled < len(launched):
                lane.settle(launched[settled])
                settled += 1
            else:
                host.sleep(20_000 if not launched else 2000)

    host.spawn(consume)
    while len(launched) < periods * depth * 4:
        if len(launched) - settled < depth:
            launched.append(lane.launch())
        else:
            host.sleep(2000)


def three_queues(sim: Sim, periods: int, depth: int = 4) -> None:
    """Time steps on three queues with events between them, and a wait after every 4."""
    near, far, mesh = (Lane(sim, kernel_ns=ns) for ns in (12_000, 6000, 4000))
    for _ in range(periods):
        held: list[Event] = []
        for _ in range(depth):
            step = [lane.launch(held[-1:]) for lane in (near, far, mesh, mesh)]
            held += [*step, near.launch([step[1], step[3]])]
        sim.ur.event_wait(held[-1:])
        for event in held:
            sim.ur.event_release(event)


def spike(sim: Sim, periods: int, depth: int = 40) -> None:
    """40 events at once on an in-order queue, then a quiet life on a profiling one."""
    Lane(sim).burst(depth)
    quiet = Lane(sim, QueueFlag.PROFILING_ENABLE)
    for _ in range(periods * depth // 2):
        quiet.burst(2)


def flood(sim: Sim, periods: int, depth: int = 1100) -> None:
    """Launches with no event on an out-of-order queue, and one finish after 4,400 of them."""
    lane = Lane(sim, OUT_OF_ORDER)
    for _ in range(periods * depth):
        lane.launch(event=False)
    sim.ur.queue_finish(lane.queue)


HELD_OUT = (
    Workload(server, cards=2),
    Workload(shared_queue),
    Workload(producer_consumer),
    Workload(three_queues),
    Workload(spike),
)
ON_REQUEST = (Workload(flood),)
"""Too long for the default run."""
