"""A fresh machine for one run, from a setup to the run's result."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import click

from adapter import Crash, Ur, open_adapter
from adapter.common.settings import NOT_MODELLED
from adapter.defects import defect_names
from adapter.intel.releases import names_a_build
from adapter.pooling.registry import is_built_in
from l0lab.errors import InternalError
from l0lab.reports.files import write_text
from l0lab.reports.perfetto import render_trace
from l0lab.reports.text import render_findings
from l0lab.reports.timeline import Timeline
from l0lab.reports.timeline_picture import render_picture
from l0lab.results.coverage import Omission
from l0lab.results.finding import ReportedFinding
from l0lab.results.run import Run
from l0lab.running.adapter_names import path_of_build, plain_adapter, release_of
from l0lab.running.collector import collecting_seldom
from l0lab.running.misreadings import remarks_on, warn_of_misreadings
from l0lab.running.setup import Setup
from l0lab.running.slips import is_in_a_defect, is_our_slip
from l0lab.running.summary import sum_up
from l0sim import KERNEL_TIMEOUT_S, Hang, InputError, Machine


def keep_with(error: BaseException, findings: Iterable[ReportedFinding]) -> None:
    """Put what was found before an exception into its notes, which are printed with it."""
    for block in render_findings(list(findings)):
        error.add_note(f"\nFound before that: {click.unstyle(block)}")


def require_outputs(run: Run) -> Run:
    """Raise `InputError` for an output that could not be written, unless that loses a finding."""
    if run.unwritten and not run.findings:
        raise InputError(run.unwritten[0])
    return run


class Rig:
    """The one way to a machine, for scenarios, tests, logs and native programs."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.machine = Machine(
            setup.load_profile(),
            "timed" if setup.schedule is None else setup.schedule,
            moves_bytes=setup.moves_bytes,
            faults=setup.faults,
            pedantic=setup.pedantic,
            checks=setup.checks,
            kernels=setup.kernels,
            kernel_timeout_s=setup.kernel_timeout_s or KERNEL_TIMEOUT_S,
            skipped_checks=setup.skipped_checks,
        )
        if setup.suppress:
            self.machine.findings.tell_apart = setup.suppress.covering
        self._timeline = None if setup.timeline is None else Timeline(self.machine)
        self._adapter = "the adapter"
        self._kind: str | None = None
        self._unheeded: list[str] = []
        """The variables that a Python adapter was given, and does not model."""
        self._remarks: list[str] = []
        self.ended_early = False

    def open_adapter(self) -> Ur:
        setup, machine = self.setup, self.machine
        with self.owning_up():
            ur = open_adapter(
                machine,
                setup.adapter,
                env=setup.env,
                defects=setup.defects,
                pool=setup.pool,
                without=setup.without,
            )
        self._adapter, self._kind = ur.adapter, ur.kind
        if not names_a_build(setup.adapter):
            self._unheeded = sorted(setup.env.keys() & NOT_MODELLED)
        if names_a_build(setup.adapter) or release_of(setup.adapter):
            warn_of_misreadings(machine.findings, setup.env, setup.adapter)
        else:
            self._remarks = remarks_on(setup.env, setup.adapter)
        for observe in setup.observers:
            observe(machine, ur)
        return ur

    @contextmanager
    def running(self) -> Iterator[None]:
        """Stop the machine after the block. A hang or a crash only ends the block."""
        try:
            with collecting_seldom(), self.owning_up():
                yield
        except (Hang, Crash):
            self.ended_early = True
        except BaseException as error:
            keep_with(error, sum_up(self.machine, self.setup, "", {}).findings)
            raise
        finally:
            self.machine.scheduler.stop()

    @contextmanager
    def owning_up(self) -> Iterator[None]:
        """Turn a slip of our own code into an `InternalError`, so that no user's line is blamed."""
        try:
            yield
        except Exception as error:
            if isinstance(error, InternalError) or not is_our_slip(error):
                raise
            # Both hold the adapter's own objects, and what they do to them shows anywhere.
            pool, defects = self.setup.pool_name, self.setup.defect_names
            users = [f"the defect {name}" for name in defects if name not in defect_names()]
            users += [f"the pool {pool}"] * (pool is not None and not is_built_in(pool))
            if users and not is_in_a_defect(error):
                problem = f"broke {self._adapter}: {type(error).__name__}: {error}"
                raise InputError(f"{' or '.join(users)} {problem}") from error
            raise InternalError.of(error) from error

    def result(
        self,
        adapter: str,
        ur_calls: Mapping[str, int],
        through_a_runtime: bool = False,
        kind: str | None = None,
    ) -> Run:
        """`kind` is the adapter that a native program used, `v1` or `v2`."""
        run = sum_up(self.machine, self.setup, adapter, ur_calls, through_a_runtime)
        run.notes += self._remarks
        for name in self._unheeded:
            run.coverage.omit(Omission.VARIABLE, name)
        chose_itself = path_of_build(self.setup.adapter) and not plain_adapter(self.setup.adapter)
        if chose_itself and (kind := kind or self._kind):
            run.coverage.omit(Omission.OTHER_ADAPTER, kind)
        if skipped := self.machine.launcher.skipped:
            times = "Once" if skipped == 1 else f"{skipped:,} times"
            run.could_not_judge(f"{times}, a compiled kernel was not run.")
        if self.ended_early and not run.errors:
            run.inconclusive.append("The run ended early, at a finding that is suppressed.")
        return run

    def write_timeline(self, run: Run) -> None:
        """Write it if one is wanted. A failure is kept in the run."""
        if self._timeline is None or self.setup.timeline is None:
            return
        path, recording = os.fspath(self.setup.timeline), self._timeline.recording()
        if path.lower().endswith(".svg"):
            sides = [side.call for found in self.machine.findings for side in found.sides]
            text = render_picture(recording, next(iter([*run.errors, *run.findings]), None), sides)
        else:
            text = render_trace(recording, [*run.findings, *run.suppressed])
        try:
            write_text(path, text)
        except InputError as error:
            run.unwritten.append(str(error))
