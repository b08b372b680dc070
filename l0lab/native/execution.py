"""Runs a program on a fresh machine, and sums up what happened."""

import os
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from adapter.common.settings import Settings, understood
from adapter.intel.variables import settings_of_binary
from l0lab.native.adapters import UsedAdapters
from l0lab.native.ending import judge_ending
from l0lab.native.environment import Environment
from l0lab.native.observer import UrObserver
from l0lab.native.program import started
from l0lab.native.saved_log import SavedLog
from l0lab.results.coverage import Check, Coverage, Omission
from l0lab.results.run import Run
from l0lab.running.adapter_names import release_of
from l0lab.running.misreadings import warn_of_misreadings
from l0lab.running.rig import Rig
from l0lab.running.setup import Setup
from l0sim import Holdings, InputError, Machine, Watch, is_an_append
from l0sim.native import GRACE_S, NAPS, DriverServer, require_supported_system


class Execution(NamedTuple):
    run: Run
    status: int
    """The program's, as a shell gives it. One that hung was killed, and has 0 and a finding."""
    signalled: int | None
    """The first signal that l0sim itself was sent, and passed on."""
    adapter: str | None
    """`v1` or `v2`, if the program used just one."""
    release: str | None
    variables: Mapping[str, str]
    """Those of the adapter's that it was started with."""
    hung: bool


def execute(
    command: Sequence[str],
    setup: Setup | None = None,
    *,
    shell: Mapping[str, str] = os.environ,
    loader: str | None = None,
    grace_s: float = GRACE_S,
    stdout: int | None = None,
    log: SavedLog | None = None,
    prepare: Callable[[Machine], None] = lambda _: None,
) -> Execution:
    setup = setup or Setup()
    require_supported_system("l0sim exec")
    if setup.defects or setup.pool:
        raise InputError("--defect and --pool change the Python adapter, which exec does not use")
    rig = Rig(setup)
    prepare(machine := rig.machine)
    environment = Environment(shell, setup, loader)
    holdings = Holdings()
    interval = settings_of_binary(environment.variables).event_threshold
    if interval != Settings().event_threshold:
        holdings.cleanup_interval = min(interval, 2**31)
    observer = UrObserver(machine, holdings)
    observer.copy = log
    adapters = UsedAdapters(machine, holdings)

    code = None
    with DriverServer(machine, observer, grace_s) as server:
        environment.connect(server, saves_log=log is not None)
        with started(command, environment.variables, stdout) as program:
            with rig.running():
                server.serve_until(program.process.wait, program.process.pid)
                code = program.process.returncode
            # Children of the program may be the ones that hang.
            for pid in server.clients if code is None else ():
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
    observer.finish()

    doubts = judge_ending(machine, observer, adapters, server, program.process.pid, code)
    rig.ended_early |= code is not None and code < 0 and not doubts
    # A value that aborts UR as it loads leaves no call at all.
    if observer.calls or adapters.contexts or (code and not machine.ze.calls):
        warn_of_misreadings(machine.findings, environment.variables, setup.adapter)
    may_be_sycl = observer.under_sycl or bool(adapters.contexts and not observer.calls)
    run = rig.result(setup.adapter or adapters.name, observer.calls, may_be_sycl, adapters.kind)
    run.tests = {test.name: test.passed for test in server.news.suites.tests}
    if machine.ze.calls:
        _account_for_accesses(run.coverage, machine)
        if "urMemBufferCreate" in observer.calls and Check.KERNEL_ACCESSES in run.coverage.checks:
            run.coverage.omit(Omission.BUFFER_ENDS)
        if any(life.uses_dpctl for life in server.lives):
            run.coverage.withdraw(Omission.LEAKS)
            run.coverage.omit(Omission.LEAKS_OF_PYTHON)
    else:
        run.coverage = Coverage({Check.CRASHES})
        run.coverage.omit(Omission.THE_DEVICE)
        doubts = [_why_no_call(code, environment, bool(observer.calls))]
    doubts += adapters.doubts(environment.chosen_libraries, bool(observer.calls))
    run.could_not_judge(*doubts)
    # A runtime that does not fit its UR crashes, or fails before it has given the device work.
    is_off = (code or 0) < 0 or not any(map(is_an_append, machine.ze.calls))
    may_misfit = is_off and (may_be_sycl or not observer.calls)
    run.notes += _remarks(code, setup, may_misfit, server.waited_in_vain, grace_s)
    status = 128 - code if code and code < 0 else code or 0
    rig.write_timeline(run)
    signalled, variables = next(iter(program.signals), None), understood(environment.variables)
    release = release_of(setup.adapter) or adapters.release
    return Execution(run, status, signalled, adapters.kind, release, variables, hung=code is None)


def _account_for_accesses(coverage: Coverage, machine: Machine) -> None:
    watched, launcher = machine.sight.watched, machine.launcher
    if Watch.KERNELS in watched and launcher.was_used and not launcher.skipped:
        coverage.checks.add(Check.KERNEL_ACCESSES)
        coverage.omit(Omission.WORK_ITEMS)
    if Watch.HOST in watched:
        coverage.checks.add(Check.HOST_ACCESSES)
        coverage.omit(Omission.HOST_ALONE)
        coverage.omit(Omission.PLAIN_MEMORY)
    if Watch.BLOCKS in watched:
        coverage.checks.add(Check.BLOCKS)
    if not any(map(is_an_append, machine.ze.calls)):
        coverage.omit(Omission.DEVICE_WORK)


def _why_no_call(code: int | None, environment: Environment, used_ur: bool) -> str:
    selector = environment.variables.get("ONEAPI_DEVICE_SELECTOR", "level_zero")
    if "level_zero" not in selector and not selector.startswith(("*", "!")):
        cause = f"ONEAPI_DEVICE_SELECTOR={selector} leaves out Level Zero"
    elif used_ur:
        cause = (
            "UR could not load its Level Zero adapter. "
            "--env 'UR_LOG_LOADER=level:debug;output:stderr' shows why"
        )
    elif code:
        cause = "it failed before it got that far. Its own output may say why"
    else:
        cause = (
            "it does not use a GPU, or cannot load the simulated driver: a static or setuid "
            "program cannot, nor can one whose wrapper clears the environment"
        )
    return f"The program made no Level Zero call: it never reached the driver. Likely, {cause}."


def _remarks(
    code: int | None, setup: Setup, may_misfit: bool, waited_in_vain: bool, grace_s: float
) -> list[str]:
    remarks = ["The program could never go on, and was killed."] * (code is None)
    if code is None and waited_in_vain:
        remarks.append(
            f"Other threads made no difference in {grace_s:g} s, or in {NAPS} times that if they "
            "slept, and none was computing. --grace allows longer."
        )
    if code and setup.adapter and may_misfit:
        remarks.append(
            "A SYCL runtime works only with the UR release that it came with. For a SYCL program, "
            "leave out --adapter, add --log FILE, and replay that log on other releases."
        )
    return remarks
