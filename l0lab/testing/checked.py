"""One test on one machine, from the fixture's set-up to the verdict."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial, wraps
from typing import NamedTuple, cast
from unittest import SkipTest

import click
import pytest

from adapter import Crash, UrError
from l0lab.reports.text import render_doubts, render_finding, render_run
from l0lab.results.run import Run
from l0lab.running.child import in_child, needs_a_child
from l0lab.running.plain_threads import watching_plain_threads
from l0lab.running.rig import Rig
from l0lab.running.runner import record_failure
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim
from l0lab.testing.variants import Variant
from l0sim import Hang, InputError, ZeError, require_ran

__tracebackhide__ = True
# An xfail is a kind of failure, so it goes first.
_OUTCOMES = pytest.xfail.Exception, pytest.skip.Exception, pytest.fail.Exception, SkipTest


class _Outcome(NamedTuple):
    """How the test ended itself in a child process. pytest's exceptions cannot be pickled."""

    index_of_class: int
    reason: str


class CheckedTest:
    def __init__(self, item: pytest.Function, variant: Variant) -> None:
        self._runs_elsewhere = needs_a_child(variant.setup)
        """Intel's binaries run in a child process, and the test's body goes with them."""
        self._item = item
        self._variant = variant
        self._stack = ExitStack()
        self._doubts: list[str] = []
        # A test that asks for `sim` only as it runs is judged after its fixtures too.
        self._awaits_verdict = "sim" not in item._fixtureinfo.names_closure
        # pytest has no public way to ask which fixtures use another.
        definitions = item._fixtureinfo.name2fixturedefs.values()
        self._has_dependants = any("sim" in each[-1].argnames for each in definitions)

    def open(self) -> Sim:
        if self._runs_elsewhere:
            if self._has_dependants or self._awaits_verdict:
                pytest.fail("on Intel's binaries, no other fixture can use `sim`", pytrace=False)
            if "subtests" in self._item.fixturenames:
                pytest.fail("on Intel's binaries, a test cannot have subtests", pytrace=False)
            return cast(Sim, None)
        return self._start(self._variant.setup)

    def run(self, body: Callable[[], None]) -> None:
        """Run the test's body. Leaks are judged later if other fixtures may still release."""
        if self._runs_elsewhere:
            ended = in_child(partial(self._run_as_child, body), self._variant.setup)
            if isinstance(ended, _Outcome):
                raise _OUTCOMES[ended.index_of_class](ended.reason)
            self._judge(ended)
            return
        try:
            self._run_body(body)
        except BaseException:
            if (run := self._result()).findings:
                self._item.add_report_section("call", "l0sim", click.unstyle(render_run(run)))
            raise
        if not self._awaits_verdict:
            self._judge(self._result())

    def close(self) -> None:
        with self._stack:
            if self._awaits_verdict:
                with self._findings_for_exceptions():
                    self._sim.finish()
                self._judge(self._result())

    def _start(self, setup: Setup) -> Sim:
        try:
            self._rig = Rig(setup)
            self._sim = Sim(self._rig.machine, self._rig.open_adapter())
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        self._stack.enter_context(self._rig.running())
        return self._sim

    def _run_as_child(self, body: Callable[[], None], setup: Setup) -> Run | _Outcome:
        try:
            with self._stack:
                self._item.funcargs["sim"] = self._start(setup)
                self._run_body(body)
        except _OUTCOMES as outcome:
            index = next(n for n, kind in enumerate(_OUTCOMES) if isinstance(outcome, kind))
            return _Outcome(index, str(outcome))
        return self._result()

    def _run_body(self, body: Callable[[], None]) -> None:
        with self._findings_for_exceptions():
            with watching_plain_threads(self._doubts), self._requiring_that_it_runs():
                body()
            if not self._has_dependants:
                self._sim.finish()
            elif not self._result().errors:
                self._awaits_verdict = True

    @contextmanager
    def _requiring_that_it_runs(self) -> Iterator[None]:
        """pytest only warns of a test that returns a generator. Other plugins run async tests."""
        function = self._item.obj
        if type(self._item) is pytest.Function and not inspect.iscoroutinefunction(function):
            self._item.obj = wraps(function)(
                lambda **given: require_ran(function(**given), "the test")
            )
        try:
            yield
        finally:
            self._item.obj = function

    @contextmanager
    def _findings_for_exceptions(self) -> Iterator[None]:
        try:
            with self._rig.owning_up():
                yield
        except (Hang, Crash):
            self._rig.ended_early = True
        except pytest.skip.Exception:
            # A skip must not hide what was found before it.
            if not self._result().errors:
                raise
        except (UrError, ZeError, AssertionError) as error:
            # Where nothing is meant to go wrong, pytest's own account of it is the better one.
            if self._variant.expected is None:
                raise
            record_failure(self._sim.machine, error)
            self._rig.ended_early = True

    def _result(self) -> Run:
        run = self._rig.result(self._sim.ur.adapter, self._sim.ur.calls)
        run.notes += self._sim.notes
        run.inconclusive += self._doubts
        return run

    def _judge(self, run: Run) -> None:
        expected, found = self._variant.expected, {finding.rule for finding in run.findings}
        missing = [rule for rule in expected or () if rule not in found]
        # One fault often breaks several rules, but an expected warning excuses no error.
        excused = expected == () or any(error.rule in (expected or ()) for error in run.errors)
        if missing or (expected == () and not run.errors):
            problem = f"expected {' and '.join(missing) or 'an error finding'}, which did not come"
        elif run.errors and not excused:
            problem = ", ".join(dict.fromkeys(error.rule for error in run.errors))
        else:
            for finding in run.findings if expected is None else ():
                self._item.warn(UserWarning(click.unstyle(render_finding(finding))))
            if run.verdict == "inconclusive":
                self._item.warn(UserWarning(render_doubts(run.inconclusive)))
            return
        pytest.fail(f"{problem}\n\n{click.unstyle(render_run(run))}", pytrace=False)
