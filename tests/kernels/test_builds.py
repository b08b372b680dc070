"""The cache of built kernels, and what becomes of a kernel that cannot be built or run."""

import os
from array import array
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, event, given, settings
from hypothesis import strategies as st
from sycl_rig import spirv_of

from l0lab import Setup, run_scenario
from l0sim import InputError
from l0sim.compiled.builds import Builds
from l0sim.compiled.workers import Worker
from l0sim.system.cache import cache_directory

HERE = Path(__file__).parent
OUTCOMES = {"SIM-KERNEL-NOT-RUN", "SCENARIO-CALL-FAILED"}
OUTCOMES |= {"KERNEL-FAULT", "KERNEL-TIMEOUT", "KERNEL-CRASHED"}


@pytest.fixture(scope="module")
def module():
    return spirv_of(HERE / "modules.cl")


@pytest.fixture
def no_builds(tmp_path, monkeypatch):
    """A cache that has the runtime, and no built kernel. Returns the folder for those."""
    Builds().library()
    (tmp_path / "intel").symlink_to(cache_directory() / "intel")
    monkeypatch.setenv("L0SIM_CACHE", str(tmp_path))
    return tmp_path / "kernels"


@pytest.fixture
def requests(monkeypatch):
    """What workers are asked to do."""
    seen, ask = [], Worker.ask

    def noting(worker, method, *arguments, **keywords):
        seen.append(method)
        return ask(worker, method, *arguments, **keywords)

    monkeypatch.setattr(Worker, "ask", noting)
    return seen


def add_five(module, **choices):
    def scenario(sim):
        queue, data = sim.queue(), sim.usm("host", 4)
        sim.ur.enqueue_kernel_launch(queue, sim.kernel(module, [data, 5], "add"))
        sim.ur.queue_finish(queue)
        sim.note(f"value {sim.host.read(data, 1)[0]}")

    return run_scenario(scenario, Setup(**choices))


def why_not_run(run):
    (finding,) = run.findings
    assert (finding.rule, finding.message) == ("SIM-KERNEL-NOT-RUN", "the kernel add was not run")
    assert (run.verdict, "value 0" in run.notes) == ("inconclusive", True)
    return finding.details[0]


def test_a_second_run_builds_nothing(module, no_builds, requests):
    for builds in (1, 0):
        requests.clear()
        assert "value 5" in add_five(module).notes
        assert (requests.count("build"), requests.count("run")) == (builds, 1)


def test_opencl_c_is_compiled_once_unless_it_reads_a_file(no_builds, requests, tmp_path):
    source, modules = b"kernel void set(global int *at) { *at = VALUE; }", []
    with closing(Builds()) as builds:
        for value in (1, 2, 1):
            modules.append(builds.spirv_of(source, f"-DVALUE={value}", lambda: True)[0])
        assert (requests.count("compile"), modules[0] == modules[2] != modules[1]) == (2, True)
        for value in (3, 4):
            (tmp_path / "value.h").write_text(f"#define VALUE {value}")
            text = b'#include "value.h"\n' + source
            modules.append(builds.spirv_of(text, f"-I {tmp_path}", lambda: True)[0])
    assert (len(set(modules)), all(modules)) == (4, True)


def test_a_damaged_build_is_made_again(module, no_builds):
    add_five(module)
    (stored,) = no_builds.iterdir()
    stored.write_bytes(stored.read_bytes()[:-100])
    assert "value 5" in add_five(module).notes


def test_a_cache_that_cannot_be_written_costs_only_time(module, no_builds):
    no_builds.write_text("not a folder")
    assert "value 5" in add_five(module).notes


def test_kernels_that_are_off_take_the_same_simulated_time(module, requests):
    off = add_five(module, kernels=False)
    assert ("switched off" in why_not_run(off), requests) == (True, [])
    assert off.simulated_ns == add_five(module).simulated_ns > 0


def test_a_module_that_cannot_be_built_gives_the_compilers_reason():
    reason = why_not_run(add_five(spirv_of(HERE / "linked.cl", "-DKERNEL")))
    assert "cannot be built" in reason
    assert "sum" in reason


def test_a_machine_that_cannot_get_the_runtime_says_so(module, tmp_path, monkeypatch):
    monkeypatch.setenv("L0SIM_CACHE", str(tmp_path))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    assert "no runtime to run it on: pip could not download" in why_not_run(add_five(module))


def test_the_users_own_settings_for_opencl_change_nothing(module, monkeypatch):
    monkeypatch.setenv("CL_CONFIG_DEVICES", "fpga-emu")
    monkeypatch.setenv("OCL_ICD_FILENAMES", "/nowhere.so")
    assert "value 5" in add_five(module).notes


WORDS = st.integers(0, 2**32 - 1) | st.integers(0, 200) | st.sampled_from([2**16, 2**32 - 1])
WAYS = st.sampled_from(["set", "low", "drop", "add", "cut"])
CHANGES = st.tuples(WAYS, st.randoms(use_true_random=True), WORDS)


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(CHANGES, min_size=1, max_size=3))
def test_no_mutation_of_a_module_gives_a_traceback_or_a_hang(no_builds, monkeypatch, changes):
    monkeypatch.setattr("l0sim.compiled.builds._LEAST_BUILD_LIMIT_S", 2)
    words = array("I", spirv_of(HERE / "linked.cl", "-O0"))
    for how, random, word in changes:
        at = random.randrange(len(words))
        if how == "set":
            words[at] = word
        elif how == "low":
            words[at] = words[at] & 0xFFFF_0000 | word & 0xFFFF
        elif how == "add":
            words.insert(at, word)
        else:
            del words[at + 1 : None if how == "cut" else at + 2]
    with suppress(InputError):  # The kernel may now take other arguments.
        run = add_five(words.tobytes(), kernel_timeout_s=1)
        event(" ".join(finding.rule for finding in run.findings))
        assert {finding.rule for finding in run.findings} <= OUTCOMES
