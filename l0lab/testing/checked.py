"""One test on one machine, from the fixture's set-up to the verdict."""

import inspect
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import cast

import click
import pytest

from adapter import Crash, UrError
from l0lab.reports.text import render_finding, render_run
from l0lab.running.child import needs_a_child
from l0lab.running.result import Run
from l0lab.running.runner import opened, record_failure, run_scenario
from l0lab.running.sim import Sim
from l0lab.testing.variants import Variant
from l0sim import Hang, InputError, ZeError

__tracebackhide__ = True


class CheckedTest:
    def __init__(self, item: pytest.Function, variant: Variant) -> None:
        self.runs_elsewhere = needs_a_child(variant.setup)
        """Intel's binaries run in a child process, and the test's body goes with them."""
        self._item = item
        self._variant = variant
        self._stack = ExitStack()
        self._awaits_verdict = False
        # pytest has no public way to ask which fixtures use another.
        definitions = item._fixtureinfo.name2fixturedefs.values()
        self._has_dependants = any("sim" in each[-1].argnames for each in definitions)

    def open(self) -> Sim:
        if self.runs_elsewhere:
            if self._has_dependants:
                pytest.fail("on Intel's binaries, no other fixture can use `sim`", pytrace=False)
            return cast(Sim, None)
        try:
            self._sim = Sim(*self._stack.enter_context(opened(self._variant.setup)))
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        return self._sim

    def run_elsewhere(self) -> None:
        function = self._item.obj
        names = inspect.signature(function).parameters.keys() & self._item.funcargs.keys()
        arguments = {name: self._item.funcargs[name] for name in names}
        self._judge(
            run_scenario(lambda sim: function(**arguments | {"sim": sim}), self._variant.setup)
        )

    @contextmanager
    def judging(self) -> Iterator[None]:
        """Wrap the test's body. Leaks are judged later if other fixtures may still release."""
        try:
            with self._findings_for_exceptions():
                yield
                if self._has_dependants and not self._run().errors:
                    self._awaits_verdict = True
                    return
                if not self._has_dependants:
                    self._sim.finish()
        except BaseException:
            if (run := self._run()).findings:
                self._item.add_report_section("call", "l0sim", click.unstyle(render_run(run)))
            raise
        self._judge(self._run())

    def close(self) -> None:
        with self._stack:
            if self._awaits_verdict:
                with self._findings_for_exceptions():
                    self._sim.finish()
                self._judge(self._run())

    @contextmanager
    def _findings_for_exceptions(self) -> Iterator[None]:
        try:
            yield
        except (Hang, Crash):
            pass
        except (UrError, ZeError, AssertionError) as error:
            # Where nothing is meant to go wrong, pytest's own account of it is the better one.
            if self._variant.expected is None:
                raise
            record_failure(self._sim.machine, error)

    def _run(self) -> Run:
        sim = self._sim
        run = Run.of(sim.machine, self._variant.setup, sim.ur.adapter, sim.ur.calls)
        run.notes += sim.notes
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
            return
        pytest.fail(f"{problem}\n\n{click.unstyle(render_run(run))}", pytrace=False)
