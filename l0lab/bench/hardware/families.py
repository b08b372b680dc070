"""The families of benchmarks, under the names and parameters of intel/compute-benchmarks."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from attrs import frozen

from l0lab.bench.hardware import level_zero, unified_runtime
from l0lab.bench.hardware.timing import Parameters
from l0lab.running.sim import Sim

Benchmark = Callable[[Sim, Parameters], float]
NO_ADAPTER = "none"
ADAPTERS = NO_ADAPTER, "v1", "v2"


class Parameter(NamedTuple):
    default: int
    least: int = 0
    most: int = 1


@frozen
class Family:
    times: str
    """What its figure is the time of, in a second, warm pass."""
    direct: Benchmark | None
    through_adapter: Benchmark | None
    parameters: Mapping[str, Parameter]

    def benchmark(self, adapter: str) -> Benchmark | None:
        return self.direct if adapter == NO_ADAPTER else self.through_adapter


_OFF, _ON = Parameter(0), Parameter(1)
_KERNELS, _TURNS = Parameter(10, 1, 100_000), Parameter(1, 0, 1_000_000)

# `hostVisible` and `Profiling` change the kind of event, which costs the driver nothing more here.
FAMILIES = {
    "SubmitKernel": Family(
        "All the launches, and the wait if `MeasureCompletion=1`",
        level_zero.submit_kernel,
        unified_runtime.submit_kernel,
        {
            "Ioq": _ON,
            "MeasureCompletion": _OFF,
            "NumKernels": _KERNELS,
            "KernelExecTime": _TURNS,
            "UseEvents": _OFF,
            "Profiling": _OFF,
        },
    ),
    "EmptyKernel": Family(
        "Executing a closed list with one kernel, and the wait",
        level_zero.empty_kernel,
        None,
        {"wgs": Parameter(256, 1, 2**16), "wgc": Parameter(1000, 1, 2**32 - 1)},
    ),
    "KernelSwitch": Family(
        "The mean gap on the device between dependent kernels",
        level_zero.kernel_switch,
        None,
        {
            "count": Parameter(8, 2, 100_000),
            "kernelTime": _TURNS._replace(default=200),
            "barrier": _OFF,
            "hostVisible": _OFF,
            "ioq": _ON,
            "ctrBasedEvents": _OFF,
        },
    ),
    "SubmitGraph": Family(
        "Submitting a recorded list, and the wait if `MeasureCompletionTime=1`",
        level_zero.submit_graph,
        unified_runtime.submit_graph,
        {
            "NumKernels": _KERNELS,
            "MeasureCompletionTime": _OFF,
            "InOrderQueue": _ON,
            "KernelExecutionTime": _TURNS,
            "UseEvents": _OFF,
            "Profiling": _OFF,
        },
    ),
    "SinKernelGraph": Family(
        "A 256 KiB upload, a chain of kernels, and the wait",
        level_zero.sin_kernel_graph,
        unified_runtime.sin_kernel_graph,
        {
            "numKernels": Parameter(100, 0, 100_000),
            "withGraphs": _OFF,
            "withCopyOffload": _ON,
            "immediateAppendCmdList": _OFF,
        },
    ),
    "MemcpyExecute": Family(
        "Each thread's uploads, kernels and downloads, as a mean over the threads",
        None,
        unified_runtime.memcpy_execute,
        {
            "Ioq": _ON,
            "UseEvents": _OFF,
            "MeasureCompletion": _ON,
            "UseQueuePerThread": _ON,
            "AllocSize": Parameter(1024, 4, 2**32),
            "NumThreads": Parameter(1, 1, 256),
            "NumOpsPerThread": Parameter(100, 1, unified_runtime.MAX_REPETITIONS),
            "SrcUSM": _ON,
            "DstUSM": _ON,
            "UseBarrier": _OFF,
        },
    ),
}
