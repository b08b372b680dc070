"""Which test each process of a program is running. See also `c/suites.c`."""

import os
import re
import shlex
from collections.abc import Iterator

from attrs import define, field

from l0sim.native.backtraces import Life
from l0sim.native.procfs import command_of, parent_of

_RUNNERS = re.compile(r"ctest|(llvm-)?lit(\.py)?")
_PYTEST_PHASE = re.compile(r" \((setup|call|teardown)\)$")


@define(eq=False)
class SuiteTest:
    name: str
    passed: bool | None = None
    """By its own account. pytest gives none, and GoogleTest does not tell a skip from a failure."""
    may_have_failed: bool = False


@define
class _Runner:
    """A process that announces its tests."""

    suite: str = ""
    running: SuiteTest | None = None
    not_passed: list[SuiteTest] = field(factory=list)


class Suites:
    def __init__(self) -> None:
        self._announced: dict[str, SuiteTest] = {}
        self._runners: dict[int, _Runner] = {}
        self._inherited: dict[int, str | None] = {}
        self._programs: dict[Life, str] = {}
        """Those that ctest or lit started, and that are each one test."""
        self._lives: dict[int, Life] = {}

    @property
    def tests(self) -> list[SuiteTest]:
        """In the order in which they began, and those that are whole programs last."""
        tests = dict(self._announced)
        for life, name in self._programs.items():
            test = tests.setdefault(name, SuiteTest(name, True))
            test.passed = test.passed and life.exit_status == 0
        return list(tests.values())

    def test_of(self, pid: int) -> str | None:
        runner = self._runners.get(pid)
        return runner.running.name if runner and runner.running else self._inherited.get(pid)

    def admit(self, pid: int, life: Life) -> None:
        """Note a process that has begun to use the driver. It belongs to its parent's test."""
        self._lives[pid], self._inherited[pid] = life, None
        for ancestor in _ancestors(pid):
            if name := self.test_of(ancestor):
                self._inherited[pid] = name
                return
            if any(_RUNNERS.fullmatch(os.path.basename(w)) for w in command_of(ancestor)[:2]):
                if pid not in self._runners:
                    self._programs[life] = self._inherited[pid] = _name_of(command_of(pid))
                return

    def dismiss(self, pid: int) -> None:
        """Its id may come back, but its test is kept for what a sanitizer has left behind."""
        self._inherited[pid] = self.test_of(pid)
        self._runners.pop(pid, None)
        self._lives.pop(pid, None)

    def hear_gtest(self, pid: int, line: str) -> None:
        runner = self._runner(pid)
        event, _, rest = line.removeprefix("event=").rstrip("\n").partition("&")
        name, passed = rest.removeprefix("name="), rest.startswith("passed=1")
        if event == "TestCaseStart":
            runner.suite = name
        elif event == "TestStart":
            test = runner.running = self._test(f"{runner.suite}.{name}")
            # If it never ends, it has not passed.
            test.passed = False
        elif event == "TestEnd" and (ended := runner.running):
            ended.passed, runner.running = passed and not ended.may_have_failed, None
            runner.not_passed += [ended] * (not passed)
        elif event == "TestCaseEnd":
            while runner.not_passed:
                runner.not_passed.pop().may_have_failed |= not passed
        elif event == "TestProgramEnd" and pid in self._lives:
            self._lives[pid].ran_its_tests = True

    def hear_pytest(self, pid: int, phase: str) -> None:
        self._runner(pid).running = self._test(_PYTEST_PHASE.sub("", phase)) if phase else None

    def _runner(self, pid: int) -> _Runner:
        if (life := self._lives.get(pid)) and self._programs.pop(life, None):
            self._inherited[pid] = None
        return self._runners.setdefault(pid, _Runner())

    def _test(self, name: str) -> SuiteTest:
        return self._announced.setdefault(name, SuiteTest(name))


def _ancestors(pid: int) -> Iterator[int]:
    while (pid := parent_of(pid)) not in (0, os.getpid()):
        yield pid


def _name_of(command: list[str]) -> str:
    """Folders differ between checkouts, and the name must last from one report to the next."""
    return shlex.join(re.sub(r"(^|(?<==))\.?/.*/", "", word) for word in command)
