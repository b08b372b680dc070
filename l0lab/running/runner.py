"""Runs a scenario on a fresh machine."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from adapter import Crash, Ur, UrError, open_adapter
from l0lab.reports.files import write_text
from l0lab.reports.timeline import Timeline
from l0lab.running import rules
from l0lab.running.blame import as_input_error, location_of, users_frames
from l0lab.running.child import in_child, needs_a_child
from l0lab.running.collector import collecting_seldom
from l0lab.running.result import Run
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim
from l0sim import Call, Hang, Machine, ZeError

Scenario = Callable[[Sim], object]


@contextmanager
def opened(setup: Setup, moves_bytes: bool = True) -> Iterator[tuple[Machine, Ur]]:
    """Give a machine and its adapter, and stop them after the block, a hang or a crash."""
    device = "pvc" if setup.device is None else setup.device
    schedule = "timed" if setup.schedule is None else setup.schedule
    machine = Machine(
        setup.profile or device,
        schedule,
        moves_bytes=moves_bytes,
        faults=setup.faults,
        pedantic=setup.pedantic,
        checks=setup.checks,
    )
    timeline = None if setup.timeline is None else Timeline(machine)
    ur = open_adapter(machine, setup.adapter, env=setup.env, defects=setup.defects, pool=setup.pool)
    for observe in setup.observers:
        observe(machine, ur)
    try:
        with collecting_seldom():
            yield machine, ur
    except (Hang, Crash):
        pass
    finally:
        machine.scheduler.stop()
    if timeline and setup.timeline is not None:
        write_text(os.fspath(setup.timeline), timeline.render())


def run_scenario(scenario: Scenario, setup: Setup | None = None) -> Run:
    """Call `scenario(sim)` and return what the checks found.

    A hang, a failed `assert` and an uncaught `UrError` or `ZeError` end the scenario and are
    findings. Any other exception is passed on.
    """
    setup = setup or Setup()
    if needs_a_child(setup):
        return in_child(partial(run_scenario, scenario), setup)
    with opened(setup) as (machine, ur):
        sim = Sim(machine, ur)
        try:
            scenario(sim)
            sim.finish()
        except (UrError, ZeError, AssertionError) as error:
            record_failure(machine, error)
    run = Run.of(machine, setup, ur.adapter, ur.calls)
    run.notes = sim.notes
    return run


def record_failure(machine: Machine, error: UrError | ZeError | AssertionError) -> None:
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
    except (Exception, SystemExit) as error:
        raise as_input_error(error) or error from None
