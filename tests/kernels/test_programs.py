"""Valid SYCL programs give under `l0sim exec` what they give on Intel's own CPU device."""

import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from sycl_rig import EXAMPLES, adapter_option, compiled, on_the_cpu

PROGRAMS = Path(__file__).parent / "programs"
FEATURES = {
    "atomics": "8192 2731 2730 8191 2048 4096",
    "buffers": "2047 4096 -726 727 8190",
    "bundles": "42 126",
    "device_global": "3 20 2004",
    "devices": "3973 1 1",
    "graphs": "84 21420",
    "half_double": "0.0099945 1.0001 13 24 2 3.1406",
    "host_tasks": "2447",
    "nd_range": "64 2577 4047 107 729 21",
    "printing": "before printf 42 2.5\nstream 1 3, 4\nafter",
    "processes": "60 0 0",
    "profiling": "111 2",
    "reductions": "4999950001 976 2048",
    "spec_constants": "1006.5 -1069.75 2139.75",
    "sub_groups": "1 16 99 39 35",
    "usm": "5 3005 8999 1007 1014",
}
ADAPTERS = pytest.mark.parametrize("adapter", ["v1", "v2"])


@cache
def program(name):
    return compiled(PROGRAMS / f"{name}.cpp")


def assert_clean(run):
    assert (run.status, run.report["verdict"]) == (0, "clean"), run.err


@pytest.mark.parametrize("name", FEATURES)
def test_the_expected_results_are_those_of_the_cpu(name):
    shell = os.environ | on_the_cpu(program(name)) | {"ONEAPI_DEVICE_SELECTOR": "opencl:cpu"}
    run = subprocess.run([program(name)], env=shell, capture_output=True, text=True, check=True)
    assert run.stdout.strip() == FEATURES[name]


@ADAPTERS
@pytest.mark.parametrize("name", FEATURES)
def test_a_feature_gives_the_right_result_and_is_clean(execute, name, adapter):
    run = execute(adapter_option(adapter), program(name))
    assert run.out.strip() == FEATURES[name]
    assert run.report["adapter"] == f"the program's {adapter}"
    assert_clean(run)


@ADAPTERS
def test_opencl_c_is_compiled_as_the_program_runs(execute, adapter):
    run = execute(adapter_option(adapter), program("opencl_source"))
    # SYCL's first answer is always no, and only oneMKL is told otherwise.
    assert run.out.splitlines() == ["63 15.75 64", "0111 FULL_PROFILE"]
    assert_clean(run)


def test_a_slip_in_opencl_c_goes_to_the_program_with_its_line(execute):
    run = execute(program("opencl_source"), "slip")
    assert (":6:6: error: unknown type name 'slip'" in run.out, run.rules) == (True, [])


def test_opencl_c_that_is_not_compiled_is_not_clean(execute):
    run = execute("--kernels=off", program("opencl_source"))
    assert (run.rules, run.report["verdict"]) == (["SIM-KERNEL-NOT-RUN"], "inconclusive")
    assert "kernels are switched off" in run.out


@pytest.mark.parametrize(
    ("target", "outputs", "status", "rules"),
    [
        ("-spv_only", "&count", 0, []),
        ("-gen_file", "&count", 1, ["SIM-KERNEL-NOT-RUN"]),
        ("-spv_only", "0", 1, ["SIM-KERNEL-NOT-RUN"]),
    ],
    ids=["spirv", "native code", "to a file"],
)
def test_what_ocloc_refuses_is_not_clean(execute, here, target, outputs, status, rules):
    Path("build.c").write_text(f"""
        #include <dlfcn.h>
        int main(void) {{
          int (*invoke)(unsigned, char **, unsigned, char **, long *, void *, unsigned, void *,
                        void *, void *, unsigned *, void *, void *, void *) =
              dlsym(dlopen("libocloc.so", RTLD_NOW), "oclocInvoke");
          char *words[] = {{"ocloc", "{target}"}}, text[] = "kernel void k() {{}}", *texts = text;
          long length = sizeof text, results[3];
          unsigned count;
          return !!invoke(2, words, 1, &texts, &length, 0, 0, 0, 0, 0, {outputs}, results,
                          results + 1, results + 2);
        }}""")
    subprocess.run(["cc", "build.c", "-ldl"], check=True)
    run = execute("./a.out")
    assert (run.status, run.rules) == (status, rules), run.err


def test_a_real_ocloc_is_left_to_the_tools_that_link_it(execute, here):
    Path("real.c").write_text("int oclocInvoke(void) { return 7; }")
    Path("tool.c").write_text("int oclocInvoke(void); int main(void) { return oclocInvoke(); }")
    subprocess.run(["cc", "-shared", "-fPIC", "real.c", "-o", "libocloc.so"], check=True)
    subprocess.run(["cc", "tool.c", "-L.", "-locloc", f"-Wl,-rpath,{here}"], check=True)
    assert execute("./a.out").status == 7


@ADAPTERS
def test_two_cards_pass_data_on_and_have_a_global_each(execute, adapter):
    run = execute(adapter_option(adapter), "--device=pvc:2", program("devices"))
    assert run.out.strip() == FEATURES["devices"]
    assert_clean(run)


@pytest.mark.parametrize("name", ["buffers", "device_global", "host_tasks", "printing"])
def test_a_valid_program_is_right_however_late_its_kernels_run(execute, name):
    run = execute("--schedule=lazy", program(name))
    assert run.out.strip() == FEATURES[name]
    assert_clean(run)


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        (["--device=pvc:2", "devices", "wait-on-device"], "ZE-LEAK"),
        (["--schedule=lazy", "graphs"], "ZE-LIST-EXEC-IN-FLIGHT"),
    ],
    ids=["cross-device-wait-leaks-event", "command-buffer-ends-on-old-signal"],
)
def test_a_valid_program_meets_a_known_bug_of_v1_and_none_of_v2(execute, words, rule):
    option, name, *arguments = words
    v1, v2 = (execute(adapter_option(v), option, program(name), *arguments) for v in ("v1", "v2"))
    assert (v1.status, rule in v1.rules, v2.out.strip()) == (1, True, FEATURES[name])
    assert_clean(v2)


@ADAPTERS
def test_submit_times_are_simulated_and_so_repeat(execute, adapter):
    first, second = (
        re.findall(r"times (\d+) (\d+)", execute(adapter_option(adapter), program("profiling")).err)
        for _ in range(2)
    )
    assert first == second
    # The program sleeps for 20 ms between rounds, which the simulated clock does not see.
    assert 0 < int(first[2][0]) - int(first[1][0]) < 1_000_000


@pytest.mark.parametrize("name", ["kernel_barrier_kernel", "one_kernel"])
def test_the_teardown_of_sycl_is_no_fault(execute, name):
    assert_clean(execute(program(name)))


def test_explore_runs_kernels_under_each_schedule(here):
    command = sys.executable, "-m", "l0lab", "explore", "--schedules=6", "--"
    run = subprocess.run([*command, program("kernel_barrier_kernel")], capture_output=True)
    assert (run.returncode, b"6 schedules" in run.stdout) == (0, True), run.stdout


def test_a_log_of_a_launch_with_local_memory_replays_clean(execute, here):
    assert_clean(execute("--log=saved.log", program("nd_range")))
    replay = subprocess.run([sys.executable, "-m", "l0lab", "replay", "--adapter=v1", "saved.log"])
    assert replay.returncode == 0


@pytest.mark.parametrize(("words", "total"), [((), 332833500), (("forget",), 0)])
def test_the_example_does_what_it_says(execute, words, total):
    run = execute("--schedule=lazy", compiled(EXAMPLES / "sum_of_squares.cpp"), *words)
    assert run.out == f"{total}\n"


def test_the_examples_race_leads_with_its_line(execute):
    run = execute(compiled(EXAMPLES / "sum_of_squares.cpp"), "forget")
    for line in (
        'sum_of_squares.cpp:15 | printf("%ld\\n", *total);',
        "the host's read of 8 bytes of shared USM is not ordered after the kernel at "
        "sum_of_squares.cpp:12, which writes them",
        "First:  the kernel (a reduction), submitted at sum_of_squares.cpp:12, writes them.",
        "Second: the host reads them at sum_of_squares.cpp:15.",
        "They start at byte 0 of the 8 bytes allocated at sum_of_squares.cpp:10",
        "Missing: wait() on the event of sum_of_squares.cpp:12, or on its queue, before "
        "sum_of_squares.cpp:15.",
        "blame: the program",
    ):
        assert line in run.err
    assert "Backtrace" not in run.err


def test_a_clean_run_says_what_it_cannot_see_of_buffers_and_plain_memory(execute):
    for name, has_buffers in ("buffers", True), ("usm", False):
        unchecked = execute(program(name)).report["not_checked"]
        assert ("overruns of buffers" in unchecked) == has_buffers
        assert any("std::vector" in each for each in unchecked)


def test_an_adapters_error_says_how_to_get_its_name(execute, tmp_path):
    barrier = "--device=bmg", compiled(EXAMPLES / "barrier.cpp")
    assert "Run this again with --log FILE" in execute(*barrier).err
    run = execute("--log", tmp_path / "calls.log", *barrier)
    assert run.report["findings"][0]["entry"] == "ooo-barrier-holds-one-list"
    assert "Run this again" not in run.err
