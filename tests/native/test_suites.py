"""Findings belong to the test that caused them, under GoogleTest, pytest, ctest and lit."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from c_rig import built
from sycl_rig import compiler, suite_tools

from l0sim.native import stand_in_loader

HERE = Path(__file__).parent
SOURCE = HERE / "ten_tests.cpp"
LEAKY = "Ten/Pools.AreMade/6"


def build(source, program):
    tools = suite_tools()
    link = f"-L{stand_in_loader().parent}", "-lze_loader", f"-L{tools}/lib", "-lgtest"
    found = f"-I{tools}/include", f"-Wl,-rpath,{tools}/lib", "-Wl,--allow-shlib-undefined"
    cxx = compiler() / "bin/x86_64-conda-linux-gnu-c++"
    subprocess.run([cxx, "-g", "-std=c++17", source, *found, *link, "-o", program], check=True)
    return program


@pytest.fixture(scope="module")
def ten(tmp_path_factory):
    return build(SOURCE, tmp_path_factory.mktemp("gtest") / "ten")


@pytest.fixture(scope="module")
def stories():
    return built("stories.c")


def blamed(run):
    return {found["test"] for found in run.report["findings"]}


def test_one_leaking_test_of_ten_is_one_failure(execute, ten, tmp_path):
    run = execute("--junit", tmp_path / "out.xml", ten)
    assert (run.status, blamed(run), "[  PASSED  ] 10 tests" in run.out) == (1, {LEAKY}, True)
    line = 1 + SOURCE.read_text().partition("// at fault")[0].count("\n")
    (leak,) = (found for found in run.report["findings"] if found["rule"] == "ZE-LEAK")
    assert leak["locations"] == [f"ten_tests.cpp:{line}"]
    cases = ElementTree.parse(tmp_path / "out.xml").findall(".//testcase")
    failed = [case.attrib for case in cases if case.find("failure") is not None]
    assert (len(cases), failed) == (10, [{"classname": "Ten/Pools", "name": "AreMade/6"}])


def test_its_baseline_excuses_that_test_alone_wherever_its_lines_go(execute, ten, tmp_path):
    execute(ten)
    known = (tmp_path / "report.json").rename(tmp_path / "known.json")
    (tmp_path / SOURCE.name).write_text("\n" * 7 + SOURCE.read_text())
    moved = build(tmp_path / SOURCE.name, tmp_path / "moved")
    assert execute("--baseline", known, moved).status == 0
    worse = execute("--baseline", known, "--env", "ALSO=2", moved)
    assert (worse.status, blamed(worse)) == (1, {"Ten/Pools.AreMade/2"})


def test_under_ctest(execute, ten, stories, tmp_path):
    tests = {"ten": ten, "leak": f"{stories} leak", "right": f"{stories} leak right"}
    listing = "".join(f"add_test({name} {command})\n" for name, command in tests.items())
    (tmp_path / "CTestTestfile.cmake").write_text(listing)
    run = execute(suite_tools() / "bin/ctest", "-j2", "--test-dir", tmp_path)
    assert (run.status, blamed(run)) == (1, {LEAKY, "stories leak"})


def test_under_lit_which_clears_the_environment(execute, stories, tmp_path):
    (tmp_path / "lit.cfg.py").write_text(
        "import lit.formats\nconfig.name = 'own'\nconfig.suffixes = ['.test']\n"
        "config.test_format = lit.formats.ShTest()\n"
    )
    (tmp_path / "wrong.test").write_text(f"RUN: {stories} free\n")
    (tmp_path / "right.test").write_text(f"RUN: {stories} free right\n")
    run = execute(suite_tools() / "bin/lit", tmp_path)
    assert (run.status, run.rules, blamed(run)) == (1, ["ZE-MEM-FREE-IN-USE"], {"stories free"})


@pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["plain", "xdist"])
def test_under_pytest(execute, tmp_path, options):
    (tmp_path / "test_app.py").write_text(
        "import functools, pytest, ur_binding\n"
        "opened = functools.cache(lambda: ur_binding.Ur('2026.2.1'))\n"
        "@pytest.mark.parametrize('frees', [True, False])\n"
        "def test_usm(frees):\n"
        "    memory = (ur := opened()).on_host(64)\n"
        "    if frees:\n"
        "        ur('USMFree', ur.context, memory)\n"
    )
    tests = sys.executable, "-m", "pytest", "-o", f"pythonpath={HERE}", *options
    run = execute("--adapter", "intel:2026.2.1", "--", *tests, cwd=tmp_path)
    errors = [(f["rule"], f["test"]) for f in run.report["findings"] if f["severity"] == "error"]
    assert (run.status, errors) == (1, [("UR-LEAK", "test_app.py::test_usm[False]")])
