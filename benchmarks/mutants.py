"""How many faults planted in the core its own tests notice.

The operators are mutmut's. Its runner is not used, as that passes over decorated classes and
functions, which are most of the core. Everything happens in temporary copies of the checkout.
"""

import argparse
import difflib
import os
import random
import resource
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import libcst as cst
import libcst.matchers as m
from coverage import CoverageData
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators

ROOT = Path(__file__).parents[1]
CORE = ("l0sim/device", "l0sim/checks", "adapter/contract")
OWN_TESTS = ("tests/machine", "tests/contract", "tests/lab/test_manual.py")
SECONDS = 150
MEMORY_BYTES = 6 << 30
NOT_CODE = m.Annotation() | m.Expr(m.SimpleString())
# To spoil the arguments of these only ever gives a TypeError, which would flatter the figure.
TRIVIAL = m.Call(m.Name("len") | m.Name("isinstance"))


def mutants_of(path):
    """Yield a function for each mutant, which gives its file, lines and source."""
    wrapper = MetadataWrapper(cst.parse_module(path.read_text()))
    spans = wrapper.resolve(PositionProvider)

    def plant(node, replacement, statement):
        # A decorator lies above the start of its statement.
        first = min(spans[statement].start.line, spans[node].start.line)
        lines = range(first, spans[node].end.line + 1)
        return path, lines, wrapper.module.deep_replace(node, replacement).code

    def walk(node, statement):
        if m.matches(node, NOT_CODE | TRIVIAL):
            return
        statement = node if isinstance(node, cst.BaseStatement) else statement
        for kind, _, operator in mutation_operators:
            for replacement in operator(node) if isinstance(node, kind) else ():
                yield partial(plant, node, replacement, statement)
        for child in node.children:
            yield from walk(child, statement)

    return walk(wrapper.module, None)


def enter_a_copy(folder):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    copy = mkdtemp(dir=folder)
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
    os.chdir(copy)
    # Byte code is known by its source's size and second, which two mutants can share.
    os.environ.update(PYTHONPATH=copy, PYTHONDONTWRITEBYTECODE="1")


def pytest(*arguments, seconds=None):
    command = [sys.executable, "-m", "pytest", "-qx", "--tb=short", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=seconds)


def learn_coverage(data_file):
    os.environ["COVERAGE_FILE"] = data_file
    Path(".coveragerc").write_text("[run]\nrelative_files = true\nconcurrency = greenlet, thread")
    run = pytest("--cov=l0sim", "--cov=adapter", "--cov-context=test", *OWN_TESTS)
    if run.returncode:
        sys.exit(f"The tests fail with no mutant:\n{run.stdout}{run.stderr}")


def survives(data_file, mutant):
    """Run the three files with the most tests that reach the mutant, and then all of them."""
    path, lines, source = mutant
    coverage = CoverageData(data_file)
    coverage.read()
    tests = coverage.contexts_by_lineno(str(path))
    reaching = sorted({test for line in lines for test in tests.get(line, ()) if test})
    likeliest = Counter(test.partition("::")[0] for test in reaching).most_common(3)
    original = path.read_text()
    path.write_text(source)
    try:
        batches = filter(None, ([file for file, _ in likeliest], OWN_TESTS))
        return all(pytest(*batch, seconds=SECONDS).returncode == 0 for batch in batches)
    except subprocess.TimeoutExpired:
        return False
    finally:
        path.write_text(original)


def show(path, lines, source):
    _, _, *change = difflib.unified_diff(path.read_text().splitlines(), source.splitlines(), n=0)
    print(f"{path}:{lines[0]}", *(line for line in change if line[0] != "@"), sep="\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=200)
    options = parser.parse_args()
    os.chdir(ROOT)
    files = sorted(file for package in CORE for file in Path(package).glob("*.py"))
    mutants = [mutant for file in files for mutant in mutants_of(file)]
    chosen = random.Random(options.seed).sample(mutants, min(options.count, len(mutants)))
    sample = [plant() for plant in chosen]
    print(f"{len(sample)} of {len(mutants):,} mutants, by seed {options.seed}. These survive:")
    killed = len(sample)
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(initializer=enter_a_copy, initargs=[folder]) as pool,
    ):
        data_file = os.path.join(folder, "coverage")
        pool.submit(learn_coverage, data_file).result()
        outcomes = pool.map(partial(survives, data_file), sample)
        for mutant, survived in zip(sample, outcomes, strict=True):
            if survived:
                killed -= 1
                show(*mutant)
    print(f"{killed} of {len(sample)} killed ({killed / len(sample):.1%})")


if __name__ == "__main__":
    main()
