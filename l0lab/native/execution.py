"""Runs a program on a fresh machine, and sums up what happened."""

import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

from attrs import evolve

from adapter.contract.rules import CONTEXT_KEPT
from l0lab.native.environment import Environment
from l0lab.native.observer import UrObserver
from l0lab.native.program import started
from l0lab.reports.files import write_text
from l0lab.reports.timeline import Timeline
from l0lab.running.result import ReportedFinding, Run
from l0lab.running.setup import Setup
from l0lab.running.suppressions import suppress as set_aside
from l0sim import Call, Finding, Hang, Holdings, InputError, Machine, Rule
from l0sim.native import GRACE_S, Backtrace, DriverServer, require_supported_system

CRASHED = Rule("PROGRAM-CRASHED", "error", "A native program does not crash")

_CRASHES = ("SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL", "SIGFPE", "SIGTRAP", "SIGSYS")
_CLEANUP_VARIABLE = "UR_L0_IMMEDIATE_COMMANDLISTS_EVENT_CLEANUP_THRESHOLD"
_ADAPTER = "libur_adapter_level_zero"


def execute(
    command: Sequence[str],
    setup: Setup | None = None,
    *,
    loader: str | None = None,
    grace_s: float = GRACE_S,
    stdout: int | None = None,
    log: TextIO | None = None,
) -> tuple[Run, int]:
    """Run `command`. Return the report, and the program's status as a shell gives it.

    A program that hangs is killed, and its status is then 0: the finding tells of it.
    """
    setup = setup or Setup()
    require_supported_system("l0sim exec")
    if setup.defects or setup.pool:
        raise InputError("--defect and --pool change the Python adapter, which exec does not use")
    device = "pvc" if setup.device is None else setup.device
    schedule = "timed" if setup.schedule is None else setup.schedule
    machine = Machine(device, schedule, faults=setup.faults, pedantic=setup.pedantic)
    timeline = None if setup.timeline is None else Timeline(machine)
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
            try:
                server.serve_until(program.wait)
                code = program.returncode
            except Hang:
                # Children of the program may be the ones that wait.
                for pid in server.clients:
                    with suppress(OSError):
                        os.kill(pid, signal.SIGKILL)

    notes = _conclude(machine, observer, adapters, server, code)
    if code is None and server.waited_in_vain:
        notes.append(f"Other threads made no difference in {grace_s:g} s. --grace allows longer.")
    notes += adapters.remarks(environment.release_libraries, bool(observer.calls))
    if code and setup.adapter:
        notes.append(
            "A SYCL runtime works only with the UR release that it came with. For a SYCL program, "
            "leave out --adapter, add --log FILE, and replay that log on other releases."
        )
    if observer.unreadable:
        notes.append(
            f"UR's log of these calls was not understood: {', '.join(observer.unreadable)}."
        )
    run = Run.of(
        machine, evolve(setup, suppress=None), setup.adapter or adapters.name, observer.calls
    )
    run.findings = [_with_backtrace(finding) for finding in machine.findings]
    run.notes += notes
    if setup.suppress:
        run = set_aside(run, setup.suppress)
    if timeline and setup.timeline is not None:
        write_text(os.fspath(setup.timeline), timeline.render())
    return run, 128 - code if code and code < 0 else code or 0


class _Adapters:
    """Tells which of UR's adapters the program uses, from who makes the driver's objects."""

    def __init__(self, machine: Machine, holdings: Holdings) -> None:
        self.contexts: set[Call] = set()
        """The calls in which an adapter made a context."""
        self._paths: dict[Path, None] = {}
        self._holdings = holdings
        machine.hooks.created.append(self._note)

    @property
    def name(self) -> str:
        names = {"v2" if "_v2" in path.name else "v1" for path in self._paths}
        return f"the program's {' and '.join(sorted(names))}" if names else "Level Zero"

    def remarks(self, chosen: Path | None, observed: bool) -> list[str]:
        remarks = [
            f"The program used {path}, not the adapter of the release that was chosen."
            for path in self._paths
            if chosen and path.parent != chosen.resolve()
        ]
        if self._paths and not observed:
            remarks.append(
                "The program's UR calls were not seen, as when UR_LOG_TRACING or SYCL_UR_TRACE=2 "
                "sends their log elsewhere. The contract checks did not apply."
            )
        return remarks

    def _note(self, handle: Any) -> None:
        # With the driver's default context, a list is the first thing that an adapter makes.
        if handle.kind not in ("context", "command_list"):
            return
        for frame in handle.origin.location.frames:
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
    """Record the findings of the program's end. Return the notes on it."""
    if code is None:
        return ["The program could never go on, and was killed."]
    notes = [] if machine.ze.calls else ["The program made no Level Zero call."]
    if code == 0:
        # Unless its calls were seen, a context that UR has may well be one that the program kept.
        machine.finish(observer.ledger.report_leaks() if observer.calls else adapters.contexts)
    elif code > 0:
        notes.append(f"The program exited with status {code}, so leaks are not judged.")
    else:
        name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
        if name not in _CRASHES:
            return [*notes, f"The program was ended by {name}, so leaks are not judged."]
        inside = observer.open_calls
        call = inside[-1] if inside else server.last_call
        when = "" if call is None else f" {'inside' if inside else 'after'} {call.function}"
        machine.findings.add(CRASHED, call, f"the program crashed with {name}{when}")
    return notes


def _with_backtrace(finding: Finding) -> ReportedFinding:
    reported = ReportedFinding.of(finding)
    # Nearly every SYCL program keeps its context, and where that was made tells nothing.
    first = finding.locations[0] if finding.locations and finding.rule != CONTEXT_KEPT.id else None
    lines = [f"  {line}" for line in first.lines()] if isinstance(first, Backtrace) else []
    return evolve(
        reported,
        details=[*reported.details, *(["Backtrace of the call:", *lines] if lines else [])],
        locations=list(dict.fromkeys(reported.locations)),
    )
