"""The benchmarks that go through an adapter. Each returns nanoseconds."""

from collections.abc import Callable
from statistics import fmean
from typing import cast

from adapter import Event, Kernel, Queue, QueueFlag
from l0lab.bench.hardware import kernels
from l0lab.bench.hardware.timing import Parameters, time_once, warmed
from l0lab.running.sim import Sim
from l0sim import InputError, Pointer

MAX_REPETITIONS = 100_000
_ONE_ITEM, _NO_OFFSET = (1, 1, 1), (0, 0, 0)


def _queue(sim: Sim, in_order: int, profiling: int = 0) -> Queue:
    flags = (not in_order) * QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
    return sim.queue(flags | profiling * QueueFlag.PROFILING_ENABLE)


def _release(sim: Sim, events: list[Event]) -> None:
    for event in filter(None, events):
        sim.ur.event_release(event)


def submit_kernel(sim: Sim, p: Parameters) -> float:
    ur, queue = sim.ur, _queue(sim, p["Ioq"], p["Profiling"])
    kernel = sim.kernel(kernels.countdown(sim.machine.profile, p["KernelExecTime"]))

    def launch() -> Event:
        ur.kernel_set_arg_value(kernel, 0, p["KernelExecTime"])
        return ur.enqueue_kernel_launch(
            queue,
            kernel,
            _ONE_ITEM,
            local_size=_ONE_ITEM,
            offset=_NO_OFFSET,
            event=bool(p["UseEvents"]),
        )

    def run() -> int:
        events: list[Event] = []
        time_ns = time_once(
            sim.host,
            lambda: events.extend(launch() for _ in range(p["NumKernels"])),
            lambda: ur.queue_finish(queue),
            p["MeasureCompletion"],
        )
        _release(sim, events)
        return time_ns

    return warmed(run)


def submit_graph(sim: Sim, p: Parameters) -> float:
    ur, queue = sim.ur, _queue(sim, p["InOrderQueue"], p["Profiling"])
    kernel = sim.kernel(kernels.countdown(sim.machine.profile, p["KernelExecutionTime"]))
    graph = ur.command_buffer_create_exp(sim.context, sim.device, in_order=bool(p["InOrderQueue"]))
    for _ in range(p["NumKernels"]):
        ur.command_buffer_append_kernel_launch_exp(graph, kernel)
    ur.command_buffer_finalize_exp(graph)
    events: list[Event] = []

    def submit() -> None:
        events[:] = [ur.enqueue_command_buffer_exp(queue, graph, event=bool(p["UseEvents"]))]

    def complete() -> None:
        if p["UseEvents"]:
            ur.event_wait(events)
            _release(sim, events)
        else:
            ur.queue_finish(queue)

    return warmed(lambda: time_once(sim.host, submit, complete, p["MeasureCompletionTime"]))


def sin_kernel_graph(sim: Sim, p: Parameters) -> float:
    """The adapter decides on copy offload and on how a graph is run, whatever the row says."""
    ur, queue, size = sim.ur, sim.queue(), kernels.SINE_BYTES
    kernel, items = sim.kernel(kernels.sine(sim.machine.profile)), (kernels.SINE_FLOATS,)
    upload, arrays = sim.usm("host", size), [sim.usm("device", size) for _ in range(2)]

    def launch_all(launch: Callable[[], object]) -> None:
        for turn in range(1 + p["numKernels"]):
            ur.kernel_set_arg_pointer(kernel, 0, arrays[1 - turn % 2])
            ur.kernel_set_arg_pointer(kernel, 1, arrays[turn % 2])
            launch()

    def submit() -> None:
        ur.enqueue_usm_memcpy(queue, arrays[0], upload, size)
        if p["withGraphs"]:
            ur.enqueue_command_buffer_exp(queue, graph)
        else:
            launch_all(lambda: ur.enqueue_kernel_launch(queue, kernel, items, offset=(0,)))

    if p["withGraphs"]:
        graph = ur.command_buffer_create_exp(sim.context, sim.device, in_order=True)
        launch_all(lambda: ur.command_buffer_append_kernel_launch_exp(graph, kernel, items))
        ur.command_buffer_finalize_exp(graph)
    return warmed(lambda: time_once(sim.host, submit, lambda: ur.queue_finish(queue), whole=True))


def memcpy_execute(sim: Sim, p: Parameters) -> float:
    if not (p["Ioq"] or p["UseEvents"]):
        raise InputError("Ioq=0 needs UseEvents=1, as nothing else would order the commands")
    if p["NumThreads"] * p["NumOpsPerThread"] > MAX_REPETITIONS:
        raise InputError(f"NumThreads times NumOpsPerThread is over {MAX_REPETITIONS:,}")
    host, source = sim.host, _host_memory(sim, p["SrcUSM"], p["AllocSize"])
    shared = None if p["UseQueuePerThread"] else _queue(sim, p["Ioq"])
    workers = [
        _Worker(sim, p, shared or _queue(sim, p["Ioq"]), source) for _ in range(p["NumThreads"])
    ]

    def run() -> float:
        threads = [host.spawn(worker.run) for worker in workers]
        return fmean(cast(int, host.join(thread)) for thread in threads)

    return warmed(run)


def _host_memory(sim: Sim, usm: int, size: int) -> Pointer:
    return sim.usm("host", size) if usm else sim.host.malloc(size)


class _Worker:
    """One thread of MemcpyExecute. Each repetition has a buffer and a kernel of its own."""

    def __init__(self, sim: Sim, p: Parameters, queue: Queue, source: Pointer) -> None:
        self._sim, self._p, self._queue, self._source = sim, p, queue, source
        ur, size, count = sim.ur, p["AllocSize"], p["NumOpsPerThread"]
        code = kernels.fill(sim.machine.profile, size)
        program = ur.program_create_with_il(sim.context, [code])
        ur.program_build(sim.context, program)
        results = _host_memory(sim, p["DstUSM"], size * count)
        self._repetitions: list[tuple[Pointer, Kernel, Pointer]] = []
        for index in range(count):
            buffer, kernel = sim.usm("device", size), ur.kernel_create(program, code.name)
            ur.kernel_set_arg_pointer(kernel, 0, buffer)
            self._repetitions.append((buffer, kernel, results + index * size))
        self._chains: list[list[Event]] = []

    def run(self) -> int:
        time_ns = time_once(
            self._sim.host, self._submit, self._complete, self._p["MeasureCompletion"]
        )
        for chain in self._chains:
            _release(self._sim, chain)
        return time_ns

    def _submit(self) -> None:
        self._chains = [self._enqueue(*repetition) for repetition in self._repetitions]

    def _enqueue(self, buffer: Pointer, kernel: Kernel, result: Pointer) -> list[Event]:
        ur, queue, size = self._sim.ur, self._queue, self._p["AllocSize"]
        event = bool(self._p["UseEvents"])
        chain: list[Event] = []

        def link(latest: Event) -> list[Event]:
            chain.extend([latest] * event)
            return chain[-1:]

        wait = link(ur.enqueue_usm_memcpy(queue, buffer, self._source, size, event=event))
        wait = link(
            ur.enqueue_kernel_launch(
                queue, kernel, (size // 4,), offset=(0,), wait=wait, event=event
            )
        )
        wait = link(ur.enqueue_usm_memcpy(queue, result, buffer, size, wait=wait, event=event))
        if self._p["UseBarrier"]:
            link(ur.enqueue_events_wait_with_barrier(queue, wait, event=event))
        return chain

    def _complete(self) -> None:
        if self._p["UseEvents"]:
            for chain in self._chains:
                self._sim.ur.event_wait(chain[-1:])
        else:
            self._sim.ur.queue_finish(self._queue)
