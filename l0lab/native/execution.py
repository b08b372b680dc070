"""Runs a program on a fresh machine, and sums up what happened."""

import os
import signal
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from l0lab.native.environment import Environment
from l0lab.native.observer import UrObserver
from l0lab.native.program import started
from l0lab.native.saved_log import SavedLog
from l0lab.results.coverage import Check, Coverage, Omission
from l0lab.results.run import Run
from l0lab.running.rig import Rig
from l0lab.running.rules import PROGRAM_CRASHED
from l0lab.running.setup import Setup
from l0sim import Call, Holdings, InputError, Machine, is_an_append
from l0sim.native import GRACE_S, NAPS, Backtrace, DriverServer, Life, require_supported_system

_CRASHES = ("SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL", "SIGFPE", "SIGTRAP", "SIGSYS")
_CLEANUP_VARIABLE = "UR_L0_IMMEDIATE_COMMANDLISTS_EVENT_CLEANUP_THRESHOLD"
_ADAPTER = "libur_adapter_level_zero"


class Execution(NamedTuple):
    run: Run
    status: int
    """The program's, as a shell gives it. One that hung was killed, and has 0 and a finding."""
    signalled: int | None
    """The first signal that l0sim itself was sent, and passed on."""


def execute(
    command: Sequence[str],
    setup: Setup | None = None,
    *,
    loader: str | None = None,
    grace_s: float = GRACE_S,
    stdout: int | None = None,
    log: SavedLog | None = None,
) -> Execution:
    setup = setup or Setup()
    require_supported_system("l0sim exec")
    if setup.defects or setup.pool:
        raise InputError("--defect and --pool change the Python adapter, which exec does not use")
    rig = Rig(setup)
    machine = rig.machine
    environment = Environment(setup, loader)
    holdings = Holdings()
    with suppress(KeyError, ValueError):
        interval = int(environment.variables[_CLEANUP_VARIABLE])
        holdings.cleanup_interval = interval if interval >= 0 else 2**31
    observer = UrObserver(machine, holdings)
    observer.copy = log
    adapters = _Adapters(machine, holdings)

    code = None
    with DriverServer(machine, grace_s) as server:
        server.on_log = observer.read
        environment.connect(server)
        with started(command, environment.variables, stdout) as program:
            with rig.running():
                server.serve_until(program.process.wait)
                code = program.process.returncode
            # Children of the program may be the ones that hang.
            for pid in server.clients if code is None else ():
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
    observer.copy_the_rest()

    doubts = _conclude(machine, observer, adapters, server, code)
    rig.ended_early |= code is not None and code < 0 and not doubts
    may_be_sycl = observer.under_sycl or bool(adapters.contexts and not observer.calls)
    run = rig.result(setup.adapter or adapters.name, observer.calls, may_be_sycl)
    if machine.ze.calls:
        _omit_the_unseen(run.coverage, machine, bool(observer.calls))
        if any(life.uses_dpctl for life in server.lives):
            run.coverage.withdraw(Omission.LEAKS)
            run.coverage.omit(Omission.LEAKS_OF_PYTHON)
    else:
        run.coverage = Coverage({Check.CRASHES})
        run.coverage.omit(Omission.THE_DEVICE)
        doubts = [_why_no_call(code, environment, bool(observer.calls))]
    doubts += adapters.doubts(environment.release_libraries, bool(observer.calls))
    if observer.unreadable:
        unreadable = ", ".join(observer.unreadable)
        doubts.append(f"UR's log of these calls was not understood: {unreadable}.")
    run.could_not_judge(*doubts)
    run.notes += _remarks(code, setup, server.waited_in_vain, grace_s)
    status = 128 - code if code and code < 0 else code or 0
    rig.write_timeline(run)
    return Execution(run, status, next(iter(program.signals), None))


def _omit_the_unseen(coverage: Coverage, machine: Machine, used_ur: bool) -> None:
    coverage.withdraw(Omission.COMPILED_ACCESSES)
    coverage.omit(Omission.NATIVE_ACCESSES)
    if used_ur:
        coverage.omit(Omission.NATIVE_UR_MEMORY)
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


def _remarks(code: int | None, setup: Setup, waited_in_vain: bool, grace_s: float) -> list[str]:
    remarks = ["The program could never go on, and was killed."] * (code is None)
    if code is None and waited_in_vain:
        remarks.append(
            f"Other threads made no difference in {grace_s:g} s, or in {NAPS} times that if they "
            "slept, and none was computing. --grace allows longer."
        )
    if code and setup.adapter:
        remarks.append(
            "A SYCL runtime works only with the UR release that it came with. For a SYCL program, "
            "leave out --adapter, add --log FILE, and replay that log on other releases."
        )
    return remarks


class _Adapters:
    """Tells which of UR's adapters the program uses, from who makes the driver's objects."""

    def __init__(self, machine: Machine, holdings: Holdings) -> None:
        self.contexts: set[Call] = set()
        """The calls in which an adapter made a context."""
        self.all_contexts: set[Call] = set()
        self._paths: dict[Path, None] = {}
        self._holdings = holdings
        machine.hooks.created.append(self._note)

    @property
    def name(self) -> str:
        names = {"v2" if "_v2" in path.name else "v1" for path in self._paths}
        return f"the program's {' and '.join(sorted(names))}" if names else "Level Zero"

    def doubts(self, chosen: Path | None, observed: bool) -> list[str]:
        remarks = [
            f"The program used {path}, not the adapter of the release that was chosen."
            for path in self._paths
            if chosen and path.parent != chosen.resolve()
        ]
        if self._paths and not observed:
            remarks.append(
                "The program's UR calls were not seen, so UR's promises were not checked. Its UR "
                "may lack the tracing layer, or a wrapper may reset UR_ENABLE_LAYERS or LD_PRELOAD."
            )
        return remarks

    def _note(self, handle: Any) -> None:
        self.all_contexts.add(handle.context.origin)
        # With the driver's default context, a list is the first thing that an adapter makes.
        if handle.kind not in ("context", "command_list"):
            return
        for frame in handle.origin.location.sites:
            if frame.module.startswith(_ADAPTER):
                self.contexts.add(handle.context.origin)
                self._paths[Path(frame.path)] = None
                self._holdings.lends_events |= "_v2" in frame.module
                return


def _conclude(
    machine: Machine,
    observer: UrObserver,
    adapters: _Adapters,
    server: DriverServer,
    code: int | None,
) -> list[str]:
    """Record the findings of the program's end. Return what that end left unjudged."""
    if code is None:
        return []
    if code > 0:
        return [f"The program exited with status {code}, so leaks are not judged."]
    if code == 0:
        return _judge_leaks(machine, observer, adapters, server)
    name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
    is_explained = name == "SIGABRT" and any(life.was_aborted for life in server.lives)
    if name not in _CRASHES or is_explained:
        return [f"The program was ended by {name}, so leaks are not judged."]
    inside = observer.checker.open_calls
    call = inside[-1] if inside else server.last_call
    when = "" if call is None else f" {'inside' if inside else 'after'} {call.function}"
    machine.findings.add(PROGRAM_CRASHED, call, f"the program crashed with {name}{when}")
    return []


def _judge_leaks(
    machine: Machine, observer: UrObserver, adapters: _Adapters, server: DriverServer
) -> list[str]:
    """A wrapper may exit with 0 whatever became of its children, so each has its own verdict."""

    def is_judged(origin: Call) -> bool:
        return not isinstance(origin.location, Backtrace) or _owes_all(origin.location.life)

    fates = Counter(_fate(life) for life in server.lives if life.exit_status != 0)
    if any(map(_owes_all, server.lives)):
        # Unless its calls were seen, a context that UR has may well be one that the program kept.
        kept = adapters.contexts
        if observer.calls:
            kept = observer.checker.ledger.report_leaks(observer.under_sycl, is_judged)
        machine.finish(kept | {each for each in adapters.all_contexts if not is_judged(each)})
    return [
        f"{'A process' if count == 1 else f'{count:,} processes'} of the program {fate}, "
        f"so {'its' if count == 1 else 'their'} leaks are not judged."
        for fate, count in fates.items()
    ]


def _owes_all(life: Life) -> bool:
    """Python does not promise to free what is alive at exit, and dpctl's user has no other way."""
    return life.exit_status == 0 and not life.uses_dpctl


def _fate(life: Life) -> str:
    if life.exit_status:
        return f"exited with status {life.exit_status}"
    return "crashed, or ended without running destructors" if life.has_ended else "outlived it"
