"""Runs the tests that dpctl and dpnp ship, on `opencl:cpu` and under `l0sim exec`.

    python benchmarks/python_suites.py [--sample N] [--seed N] [--adapter A] [--timed] [SUITE...]

It installs both packages (3 GB). Which tests pass on the CPU is kept in l0sim's cache. Of those, it
prints the share that pass under `exec` with no error finding, the causes of the rest, and what the
reports list as not checked. A test that is skipped there counts against us. Tests run in batches.
One that hangs or crashes is left out and its batch runs again. A batch with an error that names no
test is halved until the test at fault is alone.

With --timed, those tests run on the CPU again, and twice under `exec`: first with no kernel built.

This file is also the pytest plugin that picks a batch's tests and records their outcomes.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

BATCH = 125
TEST_LIMIT_S, BATCH_LIMIT_S = 300, 1800
UNFINISHED = "it hung or crashed"
FOLDER_VARIABLE = "SUITE_FOLDER"
DEVICE = re.compile(r"opencl:cpu:0|level_zero:gpu:0")
names = {}


def name_of(nodeid, path):
    """dpnp puts its one device into some names, and dpctl has a test for each that it might."""
    return DEVICE.sub("*", nodeid) if "dpnp" in path.parts else nodeid


def pytest_collection_modifyitems(config, items):
    folder = Path(os.environ[FOLDER_VARIABLE])
    for item in items:
        names[item.nodeid] = name_of(item.nodeid, item.path)
    if (wanted := json.loads((folder / "wanted").read_text())) is None:
        (folder / "collected").write_text(json.dumps([*names.values()]))
    wanted = set(wanted or ())
    items[:] = [item for item in items if names[item.nodeid] in wanted]


def pytest_runtest_logstart(nodeid):
    record(nodeid, UNFINISHED)


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        lines = [line for line in report.longreprtext.splitlines() if line.startswith("E ")]
        why = report.longrepr[2] if isinstance(report.longrepr, tuple) else "".join(lines[:1])[1:]
        record(report.nodeid, None if report.passed else f"{report.outcome}: {why.strip()[:90]}")


def record(nodeid, problem):
    with Path(os.environ[FOLDER_VARIABLE], "outcomes").open("a") as file:
        print(json.dumps([names[nodeid], problem]), file=file)


class Suite:
    def __init__(self, package, adapter, reports):
        from sycl_rig import on_the_cpu, python_with_dpnp

        self.reports, self.remarks = reports, defaultdict(list)
        self.python = python_with_dpnp()
        (self.root,) = self.python.parent.parent.glob(f"lib/python*/site-packages/{package}/tests")
        cpu = on_the_cpu(self.python)
        self.on_cpu = cpu | {"ONEAPI_DEVICE_SELECTOR": "opencl:cpu"}
        # Many of dpctl's tests ask for a CPU by name, so it has one beside the default, our GPU.
        self.on_l0sim = cpu if package == "dpctl" else {"ONEAPI_DEVICE_SELECTOR": "level_zero:gpu"}
        self.on_l0sim["UR_LOADER_USE_LEVEL_ZERO_V2"] = str(int(adapter == "v2"))

    def pytest(self, tests, simulated):
        """Return the files that the run left, by name."""
        with TemporaryDirectory() as folder:
            Path(folder, "wanted").write_text(json.dumps(tests))
            paths = sorted({self.root / test.partition("::")[0] for test in tests or ()})
            command = [self.python, "-m", "pytest", "-p", Path(__file__).stem, "--tb=short"]
            command += ["-p", "no:cacheprovider", f"--rootdir={self.root}", *(paths or [self.root])]
            command += [
                f"-ofaulthandler_timeout={TEST_LIMIT_S}",
                "-ofaulthandler_exit_on_timeout=1",
            ]
            if simulated:
                command[:0] = sys.executable, "-m", "l0lab", "exec", "--json", "report", "--"
            shell = os.environ | (self.on_l0sim if simulated else self.on_cpu)
            shell |= {FOLDER_VARIABLE: folder, "PYTHONPATH": str(Path(__file__).resolve().parent)}
            command[:0] = "timeout", str(BATCH_LIMIT_S)
            subprocess.run(command, cwd=folder, env=shell, capture_output=True)
            return {
                path.name: path.read_text() for path in Path(folder).iterdir() if path.is_file()
            }

    def collect(self):
        return json.loads(self.pytest(None, False)["collected"])

    def run(self, simulated, tests):
        """Return what went wrong with each test, or None if nothing did."""
        files = self.pytest(tests, simulated)
        report = json.loads(files.get("report", '{"findings": [], "status": 0}'))
        results = dict.fromkeys(tests, "it did not come to run")
        results.update(map(json.loads, files.get("outcomes", "").splitlines()))
        errors = []
        for each in report["findings"]:
            test = name_of(each["test"] or "", self.root)
            if each["severity"] != "error":
                self.remarks[f"warning {each['rule']}"].append(test)
            elif results.get(test, UNFINISHED) == UNFINISHED:
                errors.append(each["rule"])
            else:
                results[test] = f"{each['rule']}, {each['blame']}"
        for gap in report.get("not_checked", ()):
            self.remarks[f"not checked: {gap}"].append("")
        if self.reports and "report" in files:
            Path(self.reports, f"{uuid4()}.json").write_text(files["report"])
        if unfinished := [test for test in tests if results[test] == UNFINISHED]:
            rest = [test for test in tests if test not in unfinished]
            causes = dict.fromkeys(unfinished, ", ".join([UNFINISHED, *errors]))
            return causes | (self.run(simulated, rest) if rest else {})
        if not errors and report["status"] in (0, 1, 5) and (not simulated or "report" in files):
            return results
        if len(tests) == 1:
            return {tests[0]: ", ".join(errors) or f"status {report['status']}"}
        half = len(tests) // 2
        return self.run(simulated, tests[:half]) | self.run(simulated, tests[half:])

    def run_all(self, simulated, tests):
        batches = [tests[at : at + BATCH] for at in range(0, len(tests), BATCH)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = {}
            for part in pool.map(partial(self.run, simulated), batches):
                results |= part
                print(f"{len(results):,} of {len(tests):,} have run", file=sys.stderr)
            return results


def compare_times(suite, tests):
    from kernel_speed import cache_without_kernels

    def seconds_of(simulated):
        began = time.perf_counter()
        failed = sum(map(bool, suite.run_all(simulated, tests).values()))
        return time.perf_counter() - began, failed

    with cache_without_kernels() as variables:
        suite.on_l0sim |= variables
        figures = [seconds_of(simulated) for simulated in (False, True, True)]
    for name, (seconds, failed) in zip(("opencl:cpu", "exec", "exec again"), figures, strict=True):
        print(f"  {name:12}{seconds:5.0f} s {seconds / figures[0][0]:5.2f}x, {failed} failed")


def measure(package, options):
    from l0sim.native import cached

    suite = Suite(package, options.adapter, options.reports)

    def run_on_the_cpu(folder):
        tests = everything = suite.collect()
        if package == "dpnp":
            tests = sorted(random.Random(options.seed).sample(sorted(set(tests)), options.sample))
        passing = [test for test, problem in suite.run_all(False, tests).items() if not problem]
        (folder / "tests").write_text(json.dumps([passing, len(tests), len(everything)]))

    sample = f"-{options.sample}-{options.seed}" * (package == "dpnp")
    kept = cached(f"tests/{suite.python.parts[-3]}-{package}{sample}", run_on_the_cpu)
    passing, tried, shipped = json.loads((kept / "tests").read_text())
    print(f"{package}: {len(passing):,} pass on the CPU, of {tried:,} of {shipped:,}", flush=True)
    if options.timed:
        return compare_times(suite, passing)
    causes = defaultdict(Counter)
    for test, problem in suite.run_all(True, passing).items():
        if problem:
            causes[problem][test.partition("[")[0]] += 1
    right = len(passing) - sum(each.total() for each in causes.values())
    print(f"  {right:,} of those pass on {options.adapter}: {right / len(passing):.2%}")
    for cause, where in sorted(causes.items(), key=lambda each: -each[1].total()):
        print(f"  {where.total():5}  {cause}\n         {', '.join([*where][:4])}", flush=True)
    for remark, tests in suite.remarks.items():
        print(f"  {len(tests):5}  {remark}\n         {', '.join(filter(None, tests[:4]))}".rstrip())


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    parser = argparse.ArgumentParser()
    parser.add_argument("packages", nargs="*", default=["dpctl", "dpnp"])
    parser.add_argument("--sample", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--adapter", choices=["v1", "v2"], default="v1")
    parser.add_argument("--timed", action="store_true")
    parser.add_argument("--reports", metavar="FOLDER", help="keep each batch's report there")
    arguments = parser.parse_args()
    for name in arguments.packages:
        measure(name, arguments)
