"""The bytes that a compiled kernel is seen to touch, and what is said of where they came from."""

import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sycl_rig import compiler

from l0sim import Machine, Watch, ZeError
from l0sim.compiled.launch import reach_of
from l0sim.compiled.marking import rewriting
from l0sim.compiled.worker.layout import Kind
from l0sim.device.commands import Command
from l0sim.system.cache import cache_directory

HERE = Path(__file__).parent
SOURCE = HERE / "accesses.cl"
EXTENSIONS = """SPV_INTEL_subgroups SPV_EXT_shader_atomic_float_add SPV_INTEL_masked_gather_scatter
    SPV_EXT_shader_atomic_float_min_max SPV_KHR_non_semantic_info
    SPV_EXT_relaxed_printf_string_address_space"""


@cache
def module(*options, source=SOURCE, translation=()):
    tools = compiler() / "bin/compiler"
    flags = "-c", "-cl-std=CL2.0", "-target", "spir64", "-O2", "-emit-llvm", "-w"
    extensions = "--spirv-ext=" + ",".join(f"+{name}" for name in EXTENSIONS.split())
    with TemporaryDirectory() as folder:
        subprocess.run([tools / "clang", *flags, *options, source, "-o", "m.bc"], cwd=folder)
        subprocess.run([tools / "llvm-spirv", extensions, *translation, "m.bc"], cwd=folder)
        return Path(folder, "m.spv").read_bytes()


class Bench:
    """A machine that keeps the accesses of its latest launch."""

    def __init__(self, **choices):
        self.machine = machine = Machine(**choices)
        self.ze, self.device = machine.ze, machine.ze.devices[0]
        self.context = self.ze.context_create()
        self.list = self.ze.command_list_create_immediate(self.context, self.device)
        self.module = cache(lambda code: self.ze.module_create(self.context, self.device, code))
        machine.hooks.accessed.append(self._accessed)
        machine.hooks.submitted.append(lambda each: setattr(self, "reach", reach_of(each.op)))

    def memory(self, size=4096):
        return self.ze.mem_alloc_shared(self.context, size, self.device)

    def launch(self, name, *arguments, items=1, groups=1, code=None):
        self.accesses = []
        kernel = self.ze.kernel_create(self.module(code or module()), name)
        request = kernel, [groups], [items], arguments
        self.ze.command_list_append_launch_kernel_with_arguments(self.list, *request)
        self.ze.command_list_host_synchronize(self.list)
        return self.accesses

    def _accessed(self, node, accesses):
        if isinstance(node, Command):
            self.accesses += accesses


@pytest.fixture(scope="module")
def shared_bench():
    yield (bench := Bench())
    bench.machine.scheduler.stop()


@pytest.fixture
def bench(shared_bench):
    machine = shared_bench.machine
    before = [*machine.findings], [*machine.sight.gaps]
    yield shared_bench
    assert ([*machine.findings], [*machine.sight.gaps]) == before


@pytest.fixture
def own_bench():
    made = []
    yield lambda **choices: made.append(Bench(**choices)) or made[-1]
    for each in made:
        each.machine.scheduler.stop()


def offsets(access):
    start = access.pointer.offset
    return (start + np.flatnonzero(access.flags(start, access.end))).tolist()


def touched(accesses, **names):
    """Return the offsets, for each kind of access to each named allocation."""
    found, name_of = defaultdict(set), {p.allocation: name for name, p in names.items()}
    for each in accesses:
        kind = "atomic " * each.atomic + ("write" if each.writes else "read")
        found[f"{kind} {name_of.get(each.pointer.allocation)}"].update(offsets(each))
    return dict(found)


def spans(*edges):
    return {at for pair in zip(edges[::2], edges[1::2], strict=True) for at in range(*pair)}


def line_of(text):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


WAYS = {
    "bytes": (3, {"read a": {0, 3, 6}, "write b": {1, 3, 5}}),
    "wide_vector": (1, {"read a": spans(256, 384), "write b": spans(128, 256)}),
    "three_lanes": (1, {"read a": spans(12, 24), "write b": spans(24, 36)}),
    "halves": (1, {"read a": spans(2, 4, 12, 18, 32, 38), "write b": spans(6, 8, 18, 24, 40, 46)}),
    "second_results": (
        1,
        {"write a": spans(0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 48), "write b": spans(0, 4)},
    ),
    "prefetching": (1, {}),
    "structure": (1, {"read a": spans(0, 300), "write b": spans(300, 600)}),
    "sized_copy": (2, {"read a": spans(2, 8), "write b": spans(1, 7)}),
    "filling": (1, {"write b": spans(1, 41)}),
    "atomics": (
        1,
        {
            "atomic read a": spans(0, 4),
            "atomic write a": spans(4, 56),
            "atomic write b": spans(8, 16),
        },
    ),
    "flags": (1, {"atomic write a": spans(4, 8), "atomic write b": spans(8, 12)}),
    "compare_exchange": (
        1,
        {"atomic read a": spans(0, 4), "atomic write a": spans(0, 4), "atomic read b": spans(0, 4)},
    ),
    "float_atomics": (1, {"atomic write a": spans(0, 4), "atomic write b": spans(0, 4, 8, 16)}),
    "blocks": (16, {"read a": spans(0, 128), "write b": spans(16, 80)}),
    "async_copies": (4, {"read a": spans(2, 10), "write b": spans(0, 2, 10, 12, 20, 22)}),
    "printing": (1, {"read b": spans(0, 3, 8, 10), "write b": spans(0, 2, 8, 11)}),
    "generic_pointers": (1, {"write a": spans(4, 8), "write b": spans(0, 4)}),
    "chosen": (2, {"write a": spans(4, 8), "write b": spans(0, 4)}),
    "from_one_to_the_other": (1, {"write b": {3}}),
}
OPTIMIZED_WAYS = {
    "one_lane": (1, {"read a": spans(8, 12), "write b": spans(0, 4)}),
    "hoisted": (1, {"read a": spans(4, 8), "write b": spans(0, 4)}),
}
TYPED = "halves", "three_lanes", "async_copies"
FORMS = {
    "optimized": lambda: module(),
    "plain": lambda: module("-O0"),
    "untyped": lambda: module("-DUNTYPED", translation=("--spirv-ext=+SPV_KHR_untyped_pointers",)),
}


@pytest.mark.parametrize(
    ("name", "form"),
    [(name, form) for name in WAYS for form in FORMS if form != "untyped" or name not in TYPED]
    + [(name, "optimized") for name in OPTIMIZED_WAYS],
)
def test_each_way_of_touching_memory_is_seen_to_the_byte(bench, name, form):
    a, b, (items, expected) = bench.memory(), bench.memory(), (WAYS | OPTIMIZED_WAYS)[name]
    assert touched(bench.launch(name, a, b, items=items, code=FORMS[form]()), a=a, b=b) == expected


def test_a_gather_and_a_scatter_touch_only_their_active_lanes(bench):
    a, b = bench.memory(), bench.memory()
    seen = touched(bench.launch("lanes", a, b, code=module(source=HERE / "lanes.ll")), a=a, b=b)
    assert seen == {"read a": spans(0, 4, 16, 20), "write b": spans(12, 16, 20, 24)}


def test_a_strided_access_is_one_set_of_rows_however_long(bench):
    a, b = bench.memory(3 * 2**20), bench.memory(2 * 2**20)
    read, write = bench.launch("bytes", a, b, items=256, groups=4096)
    assert read[:7] == (a, 3 * 2**20 - 2, False, 3, 1, False, None)
    assert write[:7] == (b + 1, 2 * 2**20 - 1, True, 2, 1, False, None)


ROOM = 2**20
_STARTS = st.integers(0, ROOM) | st.integers(0, 64).map(lambda n: max(n * 2048 - 1, 0))
_WIDTHS = st.sampled_from([1, 3, 4, 63, 2047, 4096, 9000])
_PITCHES = st.sampled_from([2, 8, 12, 64, 2048, 4096, 8192, 300_000])


@settings(max_examples=40, deadline=None, suppress_health_check=[*HealthCheck])
@given(
    rows=st.lists(st.tuples(_STARTS, _WIDTHS, _PITCHES, st.integers(1, 5000)), max_size=4),
    scattered=st.lists(_STARTS, max_size=80),
    grain=st.sampled_from([1, 4]),
)
def test_any_pattern_of_bytes_comes_back_exactly_in_few_accesses(bench, rows, scattered, grain):
    wanted, told, a = np.zeros(ROOM, np.uint8), bench.memory(ROOM), bench.memory(ROOM)
    wanted[[at % ROOM for at in scattered]] = 1
    for start, width, pitch, count in rows:
        for row in range(start, min(start + count * pitch, ROOM), pitch):
            wanted[row : row + width] = 1
    wanted = wanted[: ROOM // grain].repeat(grain)
    told.store(wanted.data)
    writes = [a for a in bench.launch("where_told", told, a, items=256, groups=4096) if a.writes]
    seen = [at for each in writes for at in offsets(each)]
    assert seen == np.flatnonzero(wanted).tolist()
    assert all(wanted[each.pointer.offset] and wanted[each.end - 1] for each in writes)
    assert len(writes) <= 64


def test_scattered_bytes_of_many_allocations_go_each_to_its_own(bench):
    table, parts = bench.memory(), [bench.memory(2**16 - 8) for _ in range(40)]
    for number, part in enumerate(parts):
        bench.launch("keep", table + 8 * number, part + 4 * number**2)
    writes = [each for each in bench.launch("follow", table, items=40) if each.writes]
    expected = [(part + 4 * number**2 + 12, 4) for number, part in enumerate(parts)]
    assert [each[:2] for each in writes] == expected


def test_an_access_names_the_argument_that_it_went_through(bench):
    slab = bench.memory()
    stray, own = bench.launch("shifted", slab, slab + 64, 16)
    assert [(each.pointer, each.origin.base) for each in (stray, own)] == [
        (slab + 64, slab),
        (slab + 64, slab + 64),
    ]


@pytest.mark.parametrize("form", ["optimized", "plain"])
def test_a_pointer_inside_a_structure_is_an_argument_too(bench, form):
    a, b = bench.memory(), bench.memory()
    accesses = bench.launch("by_value", (np.int64(0), a, b), code=FORMS[form]())
    assert [(each.pointer, each.origin.base) for each in accesses] == [(b + 8, b), (a + 4, a)]
    assert bench.reach.pointers == [a, b]


def test_the_end_of_one_block_is_not_taken_for_the_start_of_the_next(bench):
    middle = bench.memory() + 64
    (both,) = bench.launch("shifted", middle, middle, -1)
    assert (both.pointer, both.size, both.origin.base) == (middle + -4, 8, None)


def test_an_access_past_the_end_of_its_allocation_is_handed_on(own_bench):
    bench = own_bench(skipped_checks=[Watch.BLOCKS])
    a, b = bench.memory(100), bench.memory()
    assert touched(bench.launch("shifted", a, b, 30), a=a)["write a"] == spans(120, 124)


def test_device_memory_is_found_from_a_pointer_to_the_hosts(own_bench):
    bench = own_bench(skipped_checks=[Watch.BLOCKS])
    host, device = bench.memory(), bench.ze.mem_alloc_device(bench.context, 64, bench.device)
    for a, b in ((host, device), (device, host)):
        assert touched(bench.launch("from_one_to_the_other", a, b), b=b) == {"write b": {3}}


def test_a_pointer_that_is_loaded_is_followed_and_known_to_be_beforehand(bench):
    table, a = bench.memory(), bench.memory()
    bench.launch("keep", table, a)
    assert bench.reach == ([table, a], False)
    _, write = bench.launch("follow", table)
    assert (write.pointer, write.size, write.origin.base) == (a + 12, 4, None)
    assert bench.reach == ([table], True)


def test_a_variable_of_the_module_is_memory_like_any_other(bench):
    code = module("-DVARIABLE")
    accesses = bench.launch("variable", None, None, code=code)
    counts, _ = bench.ze.module_get_global_pointer(bench.module(code), "counts")
    assert touched(accesses, counts=counts) == {"write counts": spans(4, 8, 12, 16)}


def test_only_an_atomic_of_the_systems_scope_may_meet_the_hosts(bench):
    a, b = bench.memory(), bench.memory()
    joins = {x.pointer: x.origin.host_may_join for x in bench.launch("float_atomics", a, b)}
    assert joins == {a: True, b: False, b + 8: False}


@pytest.mark.parametrize("dialect", ["ocl-100", "nonsemantic-shader-200"])
def test_each_byte_has_the_line_that_touched_it(bench, dialect):
    code = module("-g", translation=(f"--spirv-debug-info-version={dialect}",))
    a, b = bench.memory(2**20), bench.memory(2**21)
    read, write = bench.launch("two_lines", a, b, items=256, groups=1024, code=code)
    lines = [write.origin.line_at(at).line for at in (0, 7, 2**21 - 5, 2**21 - 1)]
    assert lines == [line_of("the even ones"), line_of("the odd ones")] * 2
    assert read.origin.line_at(8) == (str(SOURCE), line_of("the odd ones"))


def test_a_fault_gives_its_line_inside_the_kernel(own_bench):
    bench = own_bench()
    with pytest.raises(ZeError, match="lost"):
        bench.launch("two_lines", None, bench.memory(), code=module("-g"))
    (fault,) = bench.machine.findings
    assert f"accesses.cl:{line_of('the odd ones')}, inside the kernel" in fault.evidence[0]


def test_a_way_that_leaves_no_mark_is_owned_up_to(own_bench):
    bench = own_bench()
    bench.launch("unknown_format", bench.memory(), bench.memory())
    (gap,) = bench.machine.sight.gaps
    assert gap.startswith("what the kernel unknown_format touches through printf")


def test_an_imported_function_is_understood_or_owned_up_to():
    kernels = rewriting.rewrite([module("-DIMPORTS")])[1].kernels
    known, unknown = kernels[b"calls_memcpy"], kernels[b"calls_a_mystery"]
    assert ({site.kind for site in known.sites}, known.unseen) == ({Kind.READ, Kind.WRITE}, set())
    assert (unknown.sites, unknown.unseen) == (set(), {"a call of mystery"})


def test_marks_are_right_again_after_the_shadow_has_given_pages_back(bench):
    a, b = bench.memory(3 * 2**20), bench.memory(2 * 2**20)
    for _ in range(2):
        assert len(bench.launch("bytes", a, b, items=256, groups=4096)) == 2
        for _ in range(40):
            assert touched(bench.launch("bytes", a, b), a=a, b=b) == {"read a": {0}, "write b": {1}}


def test_a_kernel_whose_rewriting_does_not_build_runs_as_it_is(own_bench, monkeypatch):
    rewrite = rewriting.rewrite
    monkeypatch.setattr(rewriting, "version", lambda: "a broken one")
    monkeypatch.setattr(rewriting, "rewrite", lambda modules: ([b"junk"], rewrite(modules)[1]))
    bench = own_bench()
    b = bench.memory()
    assert (bench.launch("filling", None, b), b.view(2)[1], bench.reach) == ([], 7, None)
    (gap,) = bench.machine.sight.gaps
    assert gap.startswith("what the kernel filling reads and writes, as once rewritten")


def test_a_kernel_runs_as_it_is_where_there_is_no_c_compiler(own_bench, monkeypatch, tmp_path):
    code = module()
    for name in ("intel", "kernels"):
        (tmp_path / name).symlink_to(cache_directory() / name)
    monkeypatch.setenv("L0SIM_CACHE", str(tmp_path))
    monkeypatch.setenv("CC", "no-such-compiler")
    bench = own_bench()
    b = bench.memory()
    assert (bench.launch("filling", None, b, code=code), b.view(2)[1]) == ([], 7)
    (gap,) = bench.machine.sight.gaps
    assert "no-such-compiler cannot be run" in gap


def test_nothing_is_rewritten_when_the_check_is_skipped(own_bench, monkeypatch):
    monkeypatch.delattr(rewriting, "version")
    bench = own_bench(skipped_checks=[Watch.KERNELS])
    b = bench.memory()
    assert (bench.launch("filling", None, b), b.view(2)[1], bench.machine.sight.gaps) == ([], 7, {})


def test_each_launch_on_the_same_memory_has_its_own_bytes(bench):
    a, b = bench.memory(), bench.memory()
    for items in 2, 2, 3, 2, 1, 1:
        assert touched(bench.launch("bytes", a, b, items=items), a=a, b=b) == {
            "read a": {3 * item for item in range(items)},
            "write b": {2 * item + 1 for item in range(items)},
        }
