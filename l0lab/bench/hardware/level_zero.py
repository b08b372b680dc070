"""The benchmarks that call Level Zero directly. Each returns nanoseconds."""

from itertools import pairwise
from statistics import fmean

from l0lab.bench.hardware import kernels
from l0lab.bench.hardware.timing import Parameters, time_once, warmed
from l0lab.running.sim import Sim
from l0sim import (
    CommandListFlag,
    CommandQueueFlag,
    CounterFlag,
    EventPoolFlag,
    InputError,
    KernelCode,
    ZeCommandList,
    ZeEvent,
    ZeKernel,
)

_GROUP_SIZE = 1024
_TURNS_PER_KERNEL_TIME = 8


class _Rig:
    """A context on the first device, and short cuts for what the benchmarks make in it."""

    def __init__(self, sim: Sim) -> None:
        self.ze, self.profile = sim.ze, sim.machine.profile
        self.device = self.ze.device_get()[0]
        self.context = self.ze.context_create()
        self.place = self.context, self.device

    def kernel(self, code: KernelCode) -> ZeKernel:
        return self.ze.kernel_create(self.ze.module_create(*self.place, [code]), code.name)

    def immediate_list(self, in_order: int, offload: int = 0) -> ZeCommandList:
        flags = in_order * CommandQueueFlag.IN_ORDER | offload * CommandQueueFlag.COPY_OFFLOAD_HINT
        return self.ze.command_list_create_immediate(*self.place, flags=flags)

    def regular_list(self, in_order: int) -> ZeCommandList:
        return self.ze.command_list_create(*self.place, flags=in_order * CommandListFlag.IN_ORDER)


class _Events:
    """Makes counter-based events, or else the events of one pool."""

    def __init__(
        self, rig: _Rig, count: int, counter_based: int, timestamps: int, host_visible: int = 1
    ) -> None:
        self._rig = rig
        self._flags = CounterFlag.IMMEDIATE | CounterFlag.NON_IMMEDIATE
        self._flags |= host_visible * CounterFlag.HOST_VISIBLE
        self._flags |= timestamps * CounterFlag.KERNEL_TIMESTAMP
        flags = host_visible * EventPoolFlag.HOST_VISIBLE
        flags |= timestamps * EventPoolFlag.KERNEL_TIMESTAMP
        self._pool = None if counter_based else rig.ze.event_pool_create(rig.context, count, flags)

    def create(self, index: int) -> ZeEvent:
        if self._pool is None:
            return self._rig.ze.counter_based_event_create2(*self._rig.place, self._flags)
        return self._rig.ze.event_create(self._pool, index)

    def reset(self, event: ZeEvent) -> None:
        if self._pool is not None:
            self._rig.ze.event_host_reset(event)


def submit_kernel(sim: Sim, p: Parameters) -> float:
    rig, ze = _Rig(sim), sim.ze
    kernel = rig.kernel(kernels.countdown(rig.profile, p["KernelExecTime"]))
    target = rig.immediate_list(p["Ioq"])
    source = _Events(rig, p["NumKernels"], p["Ioq"], p["Profiling"])
    events: list[ZeEvent] = []

    def submit() -> None:
        for index in range(p["NumKernels"]):
            ze.kernel_set_argument_value(kernel, 0, p["KernelExecTime"])
            ze.kernel_set_group_size(kernel, (1, 1, 1))
            if p["UseEvents"]:
                events.append(source.create(index))
            ze.command_list_append_launch_kernel(
                target, kernel, signal=events[-1] if events else None
            )

    def run() -> int:
        while events:
            ze.event_destroy(events.pop())
        return time_once(
            sim.host,
            submit,
            lambda: ze.command_list_host_synchronize(target),
            p["MeasureCompletion"],
        )

    return warmed(run)


def empty_kernel(sim: Sim, p: Parameters) -> float:
    rig, ze = _Rig(sim), sim.ze
    kernel = rig.kernel(kernels.empty(rig.profile, p["wgc"], p["wgs"]))
    ze.kernel_set_group_size(kernel, (p["wgs"], 1, 1))
    queue, recorded = ze.command_queue_create(*rig.place), rig.regular_list(in_order=0)
    ze.command_list_append_launch_kernel(recorded, kernel, (p["wgc"], 1, 1))
    ze.command_list_close(recorded)
    return warmed(
        lambda: time_once(
            sim.host,
            lambda: ze.command_queue_execute_command_lists(queue, [recorded]),
            lambda: ze.command_queue_synchronize(queue),
            whole=True,
        )
    )


def kernel_switch(sim: Sim, p: Parameters) -> float:
    if p["ctrBasedEvents"] and not p["ioq"]:
        raise InputError("ctrBasedEvents=1 needs ioq=1")
    rig, ze, timer = _Rig(sim), sim.ze, sim.machine.profile.timer
    kernel = rig.kernel(kernels.countdown(rig.profile, p["kernelTime"] * _TURNS_PER_KERNEL_TIME))
    source = _Events(rig, p["count"], p["ctrBasedEvents"], True, p["hostVisible"])
    events = [source.create(index) for index in range(p["count"])]
    queue, recorded = ze.command_queue_create(*rig.place), rig.regular_list(p["ioq"])
    ze.command_list_append_launch_kernel(recorded, kernel, signal=events[0])
    for earlier, event in pairwise(events):
        if p["barrier"]:
            ze.command_list_append_barrier(recorded)
        wait = [] if p["barrier"] else [earlier]
        ze.command_list_append_launch_kernel(recorded, kernel, signal=event, wait=wait)
    ze.command_list_close(recorded)

    def run() -> float:
        ze.command_queue_execute_command_lists(queue, [recorded])
        ze.command_queue_synchronize(queue)
        spans = [span for event in events if (span := ze.event_query_kernel_timestamp(event))]
        for event in events:
            source.reset(event)
        gaps = (
            (start - end) % (1 << timer.kernel_bits) for (_, end), (start, _) in pairwise(spans)
        )
        return fmean(gaps) * timer.tick_ns

    return warmed(run)


def submit_graph(sim: Sim, p: Parameters) -> float:
    rig, ze, in_order = _Rig(sim), sim.ze, p["InOrderQueue"]
    kernel = rig.kernel(kernels.countdown(rig.profile, p["KernelExecutionTime"]))
    target, recorded = rig.immediate_list(in_order), rig.regular_list(in_order)
    for _ in range(p["NumKernels"]):
        ze.command_list_append_launch_kernel(recorded, kernel)
    ze.command_list_close(recorded)
    source = _Events(rig, 1, in_order, p["Profiling"])
    event = source.create(0) if p["UseEvents"] else None

    def submit() -> None:
        ze.command_list_immediate_append_command_lists_exp(target, [recorded], event)

    def complete() -> None:
        if event is None:
            ze.command_list_host_synchronize(target)
        else:
            ze.event_host_synchronize(event)
            source.reset(event)

    return warmed(lambda: time_once(sim.host, submit, complete, p["MeasureCompletionTime"]))


def sin_kernel_graph(sim: Sim, p: Parameters) -> float:
    rig, ze, size = _Rig(sim), sim.ze, kernels.SINE_BYTES
    kernel = rig.kernel(kernels.sine(rig.profile))
    target = rig.immediate_list(in_order=1, offload=p["withCopyOffload"])
    upload = ze.mem_alloc_host(rig.context, size)
    arrays = [ze.mem_alloc_device(rig.context, size, rig.device) for _ in range(2)]
    # A list that runs on a queue of its own learns from an event that the copy has ended.
    on_queue = p["withGraphs"] and not p["immediateAppendCmdList"]
    queue, recorded = ze.command_queue_create(*rig.place), rig.regular_list(in_order=1)
    copied = _Events(rig, 1, counter_based=0, timestamps=0).create(0) if on_queue else None

    def launch_all(to: ZeCommandList) -> None:
        for turn in range(1 + p["numKernels"]):
            ze.kernel_set_argument_value(kernel, 0, arrays[1 - turn % 2])
            ze.kernel_set_argument_value(kernel, 1, arrays[turn % 2])
            ze.command_list_append_launch_kernel(to, kernel, (kernels.SINE_FLOATS // _GROUP_SIZE,))

    def submit() -> None:
        ze.command_list_append_memory_copy(target, arrays[0], upload, size, copied)
        if on_queue:
            ze.command_queue_execute_command_lists(queue, [recorded])
        elif p["withGraphs"]:
            ze.command_list_immediate_append_command_lists_exp(target, [recorded])
        else:
            launch_all(target)

    def complete() -> None:
        if copied is None:
            ze.command_list_host_synchronize(target)
        else:
            ze.command_queue_synchronize(queue)
            ze.event_host_reset(copied)

    if p["withGraphs"]:
        if copied is not None:
            ze.command_list_append_wait_on_events(recorded, [copied])
        launch_all(recorded)
        ze.command_list_close(recorded)
    return warmed(lambda: time_once(sim.host, submit, complete, whole=True))
