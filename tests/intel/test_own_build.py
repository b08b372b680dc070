"""A build given by its path: a copy of a release, with a fault of our own and a header."""

import time

import pytest
from build_rig import header, line_of, make_build

from adapter.intel.header import read_header
from adapter.intel.interface import FORMS
from l0lab import Setup, run_scenario
from l0lab.catalogue.idioms import repeat_fill
from l0sim import InputError
from l0sim.native import crossings, guard


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    return make_build(tmp_path_factory.mktemp("build")) / "lib"


@pytest.fixture
def build(tmp_path, libraries):
    (tmp_path / "lib").mkdir()
    for library in libraries.iterdir():
        (tmp_path / "lib" / library.name).symlink_to(library)
    (tmp_path / "include").mkdir()
    (tmp_path / "include/ur_api.h").write_text(header())
    return tmp_path


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(guard, "GRACE_S", 1.0)
    monkeypatch.setattr(crossings, "GRACE_S", 0.3)


def fill_and_flush(sim):
    repeat_fill(sim, queue := sim.queue(), 1)
    sim.ur.queue_flush(queue)
    sim.ur.queue_flush(queue)


def flush_on_threads(sim):
    queue = sim.queue()
    thread = sim.host.spawn(sim.ur.queue_flush, queue)
    sim.host.sleep(1_000)
    sim.ur.queue_flush(queue)
    sim.host.join(thread)


def run(build, fault="", scenario=fill_and_flush):
    return run_scenario(scenario, Setup(adapter=str(build), env={"FAULT": fault}))


@pytest.mark.parametrize("tail", ["", "/lib", "/lib/libur_loader.so.0", ":v1", "/lib:v2"])
def test_a_sound_build_is_clean(build, tail):
    result = run(f"{build}{tail}")
    assert result.findings == []
    assert ("zexCounterBasedEventCreate2" in result.ze_calls) == tail.endswith("v2")


def test_a_cmake_tree_leads_to_the_header_in_its_sources(build):
    sources = (build / "include").rename(build / "sources")
    (build / "CMakeCache.txt").write_text(
        f"UR_ENABLE_TRACING:BOOL=ON\nCMAKE_HOME_DIRECTORY:INTERNAL={sources}\n"
    )
    assert run(build).findings == []


@pytest.mark.parametrize(
    ("fault", "words"),
    [("abort", "died of SIGABRT"), ("overflow", "died of SIGSEGV"), ("exit", "exited with 7")],
)
def test_a_crash_names_the_call_and_its_line(build, fault, words):
    (finding,) = run(build, fault).findings
    assert finding.rule == "UR-CRASH"
    assert words in finding.message
    assert "urQueueFlush" in finding.message
    assert finding.locations == [f"test_own_build.py:{fill_and_flush.__code__.co_firstlineno + 2}"]


@pytest.mark.parametrize("scenario", [fill_and_flush, flush_on_threads])
@pytest.mark.parametrize("fault", ["lock", "spin"])
def test_a_real_hang_is_a_finding(build, impatient, fault, scenario):
    findings = run(build, fault, scenario).findings
    assert {finding.rule for finding in findings} == {"HOST-DEADLOCK"}
    assert findings[0].message == "urQueueFlush(queue[0]) can never return"


def test_slow_python_under_a_call_is_no_hang(build, impatient):
    def scenario(sim):
        queue = sim.queue()
        sim.ur.enqueue_host_task_exp(queue, lambda: time.sleep(1.5))
        sim.ur.queue_finish(queue)

    assert run(f"{build}:v2", scenario=scenario).findings == []


@pytest.mark.parametrize("series", FORMS)
def test_the_signatures_come_from_the_header(tmp_path, series):
    path = tmp_path / "ur_api.h"
    path.write_bytes(b"\xef\xbb\xbf" + header(series).replace("\n", "\r\n").encode())
    assert read_header(path) == FORMS[series]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("void *pPattern", "int extra, void *pPattern", r"urEnqueueUSMFill takes \(.*extra"),
        ("void *pNext;", "void *pNext; size_t size;", "ur_queue_properties_t holds"),
        ("ur_queue_flags_t flags", "uint64_t flags", "ur_queue_properties_t holds"),
        ("UR_BIT(4)", "UR_BIT(5)", "UR_QUEUE_FLAG_DISCARD_EVENTS is 32, not 16"),
        ("= 14", "= 0x40", "UR_STRUCTURE_TYPE_QUEUE_PROPERTIES is 64, not 14"),
        ("urLoaderInit", "other", "is not UR's header"),
        ("enum", "\0", "binary or UTF-16"),
    ],
)
def test_an_unknown_layout_is_refused(build, old, new, message):
    (build / "include/ur_api.h").write_text(header().replace(old, new))
    with pytest.raises(InputError, match=message):
        run(build)


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        ("include/ur_api.h", "signatures are read from its ur_api.h"),
        ("lib/libur_loader.so.0", "is no build of UR"),
        ("lib/libur_adapter_level_zero_v2.so.0", "has no Level Zero v2 adapter"),
    ],
)
def test_a_build_that_lacks_a_file_is_refused(build, missing, message):
    (build / missing).unlink()
    with pytest.raises(InputError, match=message):
        run(f"{build}:v2")


def test_a_loader_that_is_no_library_is_refused(build):
    (loader := build / "lib/libur_loader.so.0").unlink()
    loader.write_text("text")
    with pytest.raises(InputError, match="cannot load the build of UR"):
        run(build)


@pytest.mark.parametrize("fault", ["abort", "lock"])
def test_a_finding_has_the_line_in_the_build(build, impatient, fault):
    line = run(build, fault).findings[0].adapter_source
    assert (line.file.endswith("faulty_adapter.c"), line.line) == (True, line_of(fault))


@pytest.mark.parametrize(
    ("cache", "missing", "advice"),
    [
        ("UR_STATIC_LOADER:BOOL=ON", "lib/libur_loader.so.0", "-DUR_STATIC_LOADER=OFF"),
        ("UR_STATIC_LOADER:BOOL=ON", "lib/libur_loader.so.0", "-DUR_ENABLE_TRACING=ON"),
        (
            "UR_BUILD_ADAPTER_L0_V2:BOOL=ON\nUR_STATIC_ADAPTER_L0_V2:BOOL=ON",
            "lib/libur_adapter_level_zero_v2.so.0",
            "with -DUR_STATIC_ADAPTER_L0_V2=OFF",
        ),
    ],
)
def test_a_setting_that_a_build_lacks_is_named(build, cache, missing, advice):
    (build / "CMakeCache.txt").write_text(f"{cache}\n")
    (build / missing).unlink()
    with pytest.raises(InputError, match=advice):
        run(f"{build}:v2")


def test_another_layout_for_a_rare_function_costs_only_that(tmp_path):
    path = tmp_path / "ur_api.h"
    path.write_text(header() + "struct ur_exp_event_desc_t { void *hDevice; };")
    assert FORMS["2026.2"].keys() - read_header(path).keys() == {"urEventCreateExp"}
