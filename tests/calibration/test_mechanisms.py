"""Each parameter of a benchmark acts through a cost of the profile."""

import itertools

import pytest

from l0lab.bench.hardware.families import ADAPTERS, FAMILIES
from l0sim import InputError, load_profile

COSTS = load_profile("pvc").costs
ALL_ON_COMPUTE = {"AllocSize": 51 * 1024, "UR_L0_V2_FORCE_DISABLE_COPY_OFFLOAD": 1}
"""The CPU would do a smaller upload."""
SMALL = {"NumKernels": 3, "numKernels": 2, "count": 3, "NumThreads": 2, "NumOpsPerThread": 2}


@pytest.mark.parametrize(
    ("name", "adapter"),
    [(name, a) for name, family in FAMILIES.items() for a in ADAPTERS if family.benchmark(a)],
)
def test_every_combination_of_switches_runs_clean_or_is_one_that_upstream_refuses(
    ns, name, adapter
):
    parameters = FAMILIES[name].parameters
    switches = [key for key, each in parameters.items() if each.most == 1]
    sizes = {key: value for key, value in SMALL.items() if key in parameters}
    for bits in itertools.product((0, 1), repeat=len(switches)):
        row = dict(zip(switches, bits, strict=True))
        unordered = name == "MemcpyExecute" and not (row["Ioq"] or row["UseEvents"])
        if unordered or (row.get("ctrBasedEvents") and not row["ioq"]):
            with pytest.raises(InputError, match=r"line 2: .* needs"):
                ns(name, adapter, **row, **sizes)
        else:
            assert ns(name, adapter, **row, **sizes) > 0


def test_an_in_order_graph_pays_the_gap_for_each_kernel_and_an_unordered_one_the_dispatch(ns):
    def added(in_order):
        row = {"InOrderQueue": in_order, "MeasureCompletionTime": 1}
        return ns("SubmitGraph", "none", NumKernels=5, **row) - ns(
            "SubmitGraph", "none", NumKernels=4, **row
        )

    assert added(1) == COSTS.dependency_gap_ns + COSTS.kernel_ns
    assert added(0) == COSTS.dispatch_ns


@pytest.mark.parametrize(("adapter", "depth"), [("none", 1), ("v1", 1), ("v2", 3)])
def test_long_unordered_kernels_overlap_except_on_each_of_v2s_four_lists(ns, adapter, depth):
    row = {"Ioq": 0, "MeasureCompletion": 1}
    short, long = (ns("SubmitKernel", adapter, KernelExecTime=n, **row) for n in (200, 300))
    assert long - short == depth * 100 * COSTS.memory_latency_ns


@pytest.mark.parametrize(
    ("in_order", "create"), [(0, "zeEventCreate"), (1, "zexCounterBasedEventCreate2")]
)
def test_an_event_costs_its_creation_and_its_signal(ns, in_order, create):
    plain, signalled = (ns("SubmitKernel", "none", Ioq=in_order, UseEvents=n) for n in (0, 1))
    assert signalled - plain == 10 * (COSTS.call_ns[create] + COSTS.append_signal_ns)


def test_a_wide_kernel_runs_in_waves(ns):
    threads = load_profile("pvc").launch.cooperative_threads
    one, three = (ns("EmptyKernel", "none", wgs=32, wgc=n * threads) for n in (1, 3))
    assert three - one == 2 * COSTS.wave_ns


def test_a_pooled_event_widens_the_gap_between_kernels(ns):
    counter, pooled = (ns("KernelSwitch", "none", count=200, ctrBasedEvents=n) for n in (1, 0))
    assert counter == pytest.approx(COSTS.dependency_gap_ns, abs=10)
    assert pooled - counter == pytest.approx(COSTS.pooled_wait_ns, abs=20)


def test_offload_moves_a_copy_to_the_copy_engine(ns):
    size = 256 * 1024
    compute, offloaded = (
        ns("SinKernelGraph", "none", numKernels=1, withCopyOffload=n) for n in (0, 1)
    )
    on_compute = COSTS.copy_ns + size // COSTS.host_gb_per_s
    assert offloaded - compute == COSTS.copy_engine_ns + size // COSTS.upload_gb_per_s - on_compute


def test_threads_that_share_an_engine_are_bound_by_its_switches(ns):
    row = {"NumThreads": 4, **ALL_ON_COMPUTE}
    few, more = (ns("MemcpyExecute", "v2", NumOpsPerThread=n, **row) for n in (10, 20))
    assert more - few == 10 * 4 * 3 * (COSTS.compute_switch_ns + COSTS.dispatch_ns)


def test_many_threads_queue_up_to_submit(ns):
    row = {"NumThreads": 32, "MeasureCompletion": 0, **ALL_ON_COMPUTE}
    few, more = (ns("MemcpyExecute", "v2", NumOpsPerThread=n, **row) for n in (2, 4))
    assert more - few == 2 * 32 * 3 * COSTS.submit_lock_ns


def test_an_upload_from_the_heap_makes_the_host_wait_for_the_device(ns):
    row = {"NumOpsPerThread": 10, "MeasureCompletion": 0, "AllocSize": 2**20}
    usm, heap = (ns("MemcpyExecute", "v2", SrcUSM=n, **row) for n in (1, 0))
    assert usm < 2**20 // COSTS.cpu_copy_gb_per_s < heap / 10


def test_a_large_copy_reaches_the_speed_of_the_link(ns):
    small, large = (ns("MemcpyExecute", "v1", NumOpsPerThread=1, AllocSize=n << 28) for n in (1, 2))
    assert large - small == pytest.approx(2 * 2**28 / COSTS.host_gb_per_s, rel=0.05)
