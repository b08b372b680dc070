"""Writes a scenario as a C program against UR.

It is run on the correct adapter, and so the program knows the right result of each call and read.
"""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from attrs import evolve

from adapter import Ur, UrError
from adapter.intel.interface import FORMS
from adapter.intel.releases import choice_of, series_of
from adapter.ur.functions import METHODS
from l0lab.programs.interception import NOT_CALLS, inside_a_call, intercept, intercept_faults
from l0lab.reports.templates import render_template
from l0lab.reproducers.host_calls import HostCalls
from l0lab.reproducers.listing import Listing, Routine, string
from l0lab.reproducers.ur_calls import UrCalls
from l0lab.running.runner import Scenario, run_scenario
from l0lab.running.setup import Setup
from l0sim import Machine, Thread, ZeError


def as_c(scenario: Scenario, setup: Setup, adapter: str, release: str, title: str) -> str:
    """`adapter` is `v1` or `v2`. Raises `InputError` for a call that has no C form."""
    recorder = _Recorder(series_of(release))
    correct = evolve(setup, adapter=adapter, defects=(), pool=None, timeline=None, faults=())
    run_scenario(scenario, correct | Setup(observers=(recorder.attach,)))
    return recorder.program(title, release, variables_of(setup, adapter))


def variables_of(setup: Setup, adapter: str) -> dict[str, str]:
    """Return those that a reproducer sets for itself, unless the shell has."""
    return {**setup.public_env, **choice_of(adapter)}


class _Recorder:
    def __init__(self, series: str) -> None:
        self._forms = FORMS[series]
        self._listing = Listing()
        self._ur = UrCalls(self._listing, self._forms)
        self._host = HostCalls(self._listing, self._ur)
        self._routines: dict[Thread, Routine] = {}
        """The program's threads, while they run its own code."""

    def attach(self, machine: Machine, ur: Ur) -> None:
        self._machine = machine
        self._routines[machine.host.current_thread] = self._listing.current
        intercept(machine, ur, self._record)
        intercept_faults(machine, self._with_a_fault)

    def program(self, title: str, release: str, variables: Mapping[str, str]) -> str:
        listing = self._listing
        bodies = {routine.name: routine.body() for routine in listing.routines}
        used = set(re.findall(r"\w+(?=\()", "\n".join(bodies.values())))
        return render_template(
            __package__,
            "reproducer.c.jinja",
            title=" ".join(title.replace("\\", "/").split()),
            release=release,
            used=used,
            driver=self._host.prototypes,
            variables={string(name): string(value) for name, value in variables.items()},
            devices=max(self._ur.devices, 1),
            takes_adapters="phAdapters" in self._forms["urPlatformGet"],
            declarations=list(listing.declarations()),
            modules=self._ur.launches.modules,
            main=bodies.pop("main"),
            others=bodies,
        )

    @contextmanager
    def _with_a_fault(self, spec: str) -> Iterator[None]:
        kind, _, *function = spec.split(":")
        self._listing.write(f"// The driver must fail here: {kind} in {[*function, 'a call'][0]}.")
        self._ur.may_fail = True
        try:
            yield
        finally:
            self._ur.may_fail = kind == "device-lost"

    def _record(self, part: str, method: str, call: Any, /, *args: Any, **options: Any) -> Any:
        with inside_a_call(self._routines, self._machine.host.current_thread) as routine:
            if routine is None or method in NOT_CALLS:
                return call(*args, **options)
            if method == "spawn":
                args = (partial(args[0], *args[1:]),)
            bound = inspect.signature(call).bind(*args, **options)
            bound.apply_defaults()
            for name, stem in ("body", "thread_body"), ("function", "host_task"):
                if callable(bound.arguments.get(name)):
                    bound.arguments[name] = self._traced(bound.arguments[name], stem)
            outcome = None
            try:
                outcome = call(*bound.args, **bound.kwargs)
            except (UrError, ZeError) as error:
                outcome = error
                raise
            finally:
                self._listing.current = routine
                self._write(part, method, bound, outcome)
            return outcome

    def _write(self, part: str, method: str, bound: inspect.BoundArguments, outcome: Any) -> None:
        given = dict(bound.arguments)
        for name, parameter in bound.signature.parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                given |= {"event": False} | given.pop(name)
        if part == "ur":
            self._ur.write(METHODS[method], given, outcome)
        elif part == "sim.host":
            self._host.write_host(method, given, outcome)
        else:
            self._host.write_driver(method, given, outcome)

    def _traced(self, function: Callable[[], object], stem: str) -> Callable[[], object]:
        routines = [self._listing.new_routine(stem)]

        def traced() -> object:
            # A graph runs a host task again.
            routine = routines.pop() if routines else Routine("a repeat")
            self._routines[self._machine.host.current_thread] = routine
            return function()

        self._listing.call_it(traced, routines[0].name)
        return traced
