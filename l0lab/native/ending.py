"""The findings of a native program's end: its crash, or its leaks."""

import signal
from collections import Counter

from attrs import evolve

from adapter.contract.leaks import report_leaks
from l0lab.native.adapters import UsedAdapters
from l0lab.native.exits import is_under_exit
from l0lab.native.observer import UrObserver
from l0lab.running.rules import PROGRAM_CRASHED
from l0sim import Blame, Call, Machine, Side, plural
from l0sim.native import Backtrace, DriverServer, Life

_BAD_INSTRUCTIONS = ("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE")
_CRASHES = (*_BAD_INSTRUCTIONS, "SIGABRT", "SIGTRAP", "SIGSYS")
_UNSEEN = "Where it crashed was not seen. Its last driver call was"
_ONLY_THE_DEVICE = (
    "The host cannot read or write device memory. Copy it to the host, or allocate host or "
    "shared memory."
)


def judge_ending(
    machine: Machine,
    observer: UrObserver,
    adapters: UsedAdapters,
    server: DriverServer,
    pid: int,
    code: int | None,
) -> list[str]:
    """Record them, for the first process and its return code. Return what is left unjudged."""
    if code is None:
        return []
    if code > 0 and not any(map(_owes_all, server.lives)):
        return [f"The program exited with status {code}, so leaks are not judged."]
    if code >= 0:
        failure = [f"The program exited with status {code}."] * bool(code)
        return _judge_leaks(machine, observer, adapters, server) or failure
    name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
    was_aborted = pid in server.news.with_a_report or any(each.was_aborted for each in server.lives)
    if name not in _CRASHES or (name == "SIGABRT" and was_aborted):
        return [f"The program was ended by {name}, so leaks are not judged."]
    if machine.blocks.last_bad_free in observer.last_calls.values():
        return [f"The program was ended by {name} at that free, so leaks are not judged."]
    _report_crash(machine, observer, server, pid, name)
    return []


def _report_crash(
    machine: Machine, observer: UrObserver, server: DriverServer, pid: int, name: str
) -> None:
    crash, inside = server.news.faults.get(pid), observer.checker.open_calls
    fault = crash.call if crash else None
    call: Call | None
    evidence: list[str | Side] = []
    if fault and fault.function:
        call, when = fault, f" inside {fault.function}"
    elif inside and not fault:
        call, when = inside[-1], f" inside {inside[-1].function}"
    elif latest := server.answers.last_call:
        call = evolve(fault, function=latest.function) if fault else None
        when = f" after {latest.function}"
        evidence += [Side("last", latest, _UNSEEN)] * (not fault)
    else:
        call, when = fault, ""
    if crash and crash.device_memory:
        when = f" as it touched device memory, at {crash.device_memory}"
        evidence += *crash.evidence, _ONLY_THE_DEVICE
    # An abort may be the program's own check, which found what a runtime did wrong.
    is_its_own = (
        crash
        and name in _BAD_INSTRUCTIONS
        and _is_the_programs(crash.call, bool(crash.device_memory))
    )
    blame: Blame | None = "program" if is_its_own else None
    message = f"the program crashed with {name}{when}"
    machine.findings.add(PROGRAM_CRASHED, call, message, *evidence, blame=blame)


def _is_the_programs(fault: Call, touched_device_memory: bool) -> bool:
    """A library such as numpy may have a bug of its own, but only its user gives it USM."""
    stack = fault.location
    if fault.function or not isinstance(stack, Backtrace):
        return False
    return stack.ends_in_the_program if touched_device_memory else stack.ends_in_the_users_code


def _judge_leaks(
    machine: Machine, observer: UrObserver, adapters: UsedAdapters, server: DriverServer
) -> list[str]:
    """A wrapper's status says little of its children, so each has its own verdict.

    So has each test: one that fails returns early, and leaks for that reason.
    """
    failed = {test.name for test in server.news.suites.tests if test.may_have_failed}

    def is_judged(origin: Call) -> bool:
        place = origin.location
        return not isinstance(place, Backtrace) or (
            _owes_all(place.life) and place.test not in failed
        )

    lasts = observer.last_calls if observer.under_sycl else {}
    exited = {life for life, call in lasts.items() if _owes_all(life) and is_under_exit(call)}
    if exited:
        machine.sight.miss("leaks of SYCL's objects, as a call of exit destroys no local one")

    def is_owed(origin: Call) -> bool:
        is_a_local = isinstance(origin.where, Backtrace) and origin.where.life in exited
        return is_judged(origin) and (not is_a_local or origin.function.startswith("urUSM"))

    if any(map(_owes_all, server.lives)):
        # Unless its calls were seen, a context that UR has may well be one that the program kept.
        kept = adapters.contexts
        if observer.calls:
            kept = report_leaks(
                observer.checker.ledger, machine.findings, observer.under_sycl, is_owed
            )
        machine.finish(kept, is_judged)
    fates = Counter(_fate(life) for life in server.lives if not _ended_well(life))
    unjudged = {
        f"{'A process' if count == 1 else f'{count:,} processes'} of the program {fate}": count
        for fate, count in fates.items()
    }
    if failed:
        tests = plural(len(failed), "test")
        unjudged[f"{tests} failed, or skipped beside one that did"] = len(failed)
    return [
        f"{what}, so {'its' if count == 1 else 'their'} leaks are not judged."
        for what, count in unjudged.items()
    ]


def _ended_well(life: Life) -> bool:
    return life.exit_status == 0 or (life.ran_its_tests and life.exit_status is not None)


def _owes_all(life: Life) -> bool:
    """Python does not promise to free what is alive at exit, and dpctl's user has no other way."""
    return _ended_well(life) and not life.uses_dpctl


def _fate(life: Life) -> str:
    if life.exit_status:
        return f"exited with status {life.exit_status}"
    return "crashed, or ended without running destructors" if life.has_ended else "outlived it"
