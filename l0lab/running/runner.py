"""Runs a scenario on a fresh machine."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial

from adapter import UrError
from l0lab.errors import InternalError
from l0lab.results.run import Run
from l0lab.running import rules
from l0lab.running.blame import as_input_error, location_of, users_frames
from l0lab.running.child import in_child, needs_a_child
from l0lab.running.plain_threads import watching_plain_threads
from l0lab.running.rig import Rig, require_outputs
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim
from l0lab.running.slips import is_our_slip
from l0sim import Call, Machine, ZeError, require_ran

Scenario = Callable[[Sim], object]


def run_scenario(scenario: Scenario, setup: Setup | None = None) -> Run:
    """Call `scenario(sim)` and return what the checks found.

    A hang, a failed `assert` and an uncaught `UrError` or `ZeError` end the scenario and are
    findings. A bug in l0sim raises `InternalError`, and any other exception is passed on.
    """
    setup = setup or Setup()
    if needs_a_child(setup):
        return in_child(partial(run_scenario, scenario), setup)
    rig = Rig(setup)
    machine, ur = rig.machine, rig.open_adapter()
    sim, calls_before = Sim(machine, ur), machine.ze.calls.total()
    doubts: list[str] = []
    with rig.running():
        try:
            with watching_plain_threads(doubts):
                require_ran(scenario(sim), "the scenario")
            sim.finish()
        except (UrError, ZeError, AssertionError) as error:
            record_failure(machine, error)
            rig.ended_early = True
    run = rig.result(ur.adapter, ur.calls)
    run.notes += sim.notes
    if not (ur.calls or machine.ze.calls.total() > calls_before or run.errors):
        doubts.append("The scenario made no UR or driver call.")
    run.inconclusive += doubts
    rig.write_timeline(run)
    return require_outputs(run)


def record_failure(machine: Machine, error: UrError | ZeError | AssertionError) -> None:
    if is_our_slip(error):
        raise error
    frames = users_frames(error)
    if frames:
        call, source = Call("", None, location_of(frames[-1])), [frames[-1].line or ""]
    elif isinstance(error, AssertionError):
        raise error
    else:
        call, source = None, []
    if isinstance(error, AssertionError):
        message = f"an assertion failed: {error}".removesuffix(": ")
        machine.findings.add(rules.EXPECTATION, call, message, *source, cause="assert")
    else:
        machine.findings.add(rules.CALL_FAILED, call, f"a call failed with {error}", *source)


@contextmanager
def users_code() -> Iterator[None]:
    """Turn an exception that the user's code led to into an `InputError` about that line."""
    try:
        yield
    except (MemoryError, InternalError):
        raise
    except (Exception, SystemExit) as error:
        raise as_input_error(error) or error from None


@contextmanager
def running_users_code(report_takes_stdout: bool) -> Iterator[None]:
    """Keep what that code prints out of a report on standard output, and blame its own lines."""
    with redirect_stdout(sys.stderr if report_takes_stdout else sys.stdout), users_code():
        yield
