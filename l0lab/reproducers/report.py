"""The files that go to upstream with a bug: a short text, and programs that show it."""

import inspect
import shlex
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from attrs import evolve

from adapter.defects.defect import LATEST
from l0lab.catalogue.entry import Entry
from l0lab.catalogue.known import link_of, spelt
from l0lab.catalogue.observations import Trial, observations
from l0lab.catalogue.risk import Reach
from l0lab.naming.guesses import THREADS, words_of
from l0lab.reports.templates import render_template
from l0lab.reproducers.c_program import as_c, variables_of
from l0lab.reproducers.sycl_program import as_sycl
from l0lab.results.run import Run
from l0lab.running.adapter_names import plain_adapter, release_of
from l0lab.running.rulebook import all_rules
from l0lab.running.runner import Scenario
from l0lab.running.setup import Setup
from l0sim import InputError

TEXT = "report.md"
STEM = "reproducer"


class _Program(NamedTuple):
    file: str
    options: str
    trial: Trial | None


def programs_of(entry: Entry, variables: Mapping[str, str]) -> dict[str, str]:
    """Return its reproducers by their suffix, for the last release that has it."""
    assert entry.span is not None
    case = entry.cases[0]
    adapter = plain_adapter(case.setup.adapter) or entry.adapter
    sycl = as_sycl(entry.name, entry.title, variables_of(Setup(), adapter))
    setup = evolve(case.setup, env=variables)
    in_c = as_c(case.scenario, setup, adapter, entry.span.last, entry.title)
    return {"cpp": sycl, "c": in_c} if sycl else {"c": in_c}


def report_of_entry(entry: Entry) -> dict[str, str]:
    """Return the contents of each file, by its name."""
    seen = observations().get(entry.name)
    if entry.span is None or seen is None:
        raise InputError(
            f"no release that l0sim knows has {entry.name}, so there is none to report"
        )
    programs, case = programs_of(entry, seen.variables), entry.cases[0]
    assert case.draws is not None
    usual = evolve(case.setup, adapter=seen.adapter, env={}).options()
    listed = [
        _Program(f"{STEM}.{suffix}", shlex.join(trial.options if trial else usual), trial)
        for suffix in programs
        for trial in [seen.trials.get(suffix)]
    ]
    risk = entry.risk
    facts = {
        "Adapter": f"Level Zero {entry.adapter}",
        "Releases": entry.releases,
        "See also": link_of(entry),
        "It takes": f"{risk.reach.value}: {risk.takes}" if risk else None,
        "Variables": spelt(seen.variables),
        "Harm": risk.harm.value if risk else None,
    }
    text = _text(
        entry.title,
        entry.span.last,
        facts,
        listed,
        expected=[case.draws],
        got=[seen.finding],
        cause=inspect.cleandoc(entry.story),
        workarounds=[spelt(each) for each in seen.workarounds],
        needs_a_failure=bool(risk and risk.reach is Reach.FAILURE),
        has_threads=THREADS in seen.words,
        may_pass=entry.timing_dependent,
    )
    return {TEXT: text} | {f"{STEM}.{suffix}": each for suffix, each in programs.items()}


def report_of_scenario(scenario: Scenario, setup: Setup, run: Run, adapter: str) -> dict[str, str]:
    """`run` is the scenario's under `setup`, and `adapter` is `v1` or `v2`."""
    release = release_of(run.adapter) or LATEST
    title = run.errors[0].message if run.errors else "A scenario that draws no error"
    binary = Setup(adapter=f"intel:{release}:{adapter}", device=setup.device, faults=setup.faults)
    has_threads = THREADS in words_of(run)
    named = [each for each in run.errors if each.known]
    text = _text(
        title,
        release,
        {
            "Adapter": f"Level Zero {adapter}",
            "Seen on": run.adapter,
            "Variables": spelt(setup.public_env),
            "Known as": ", ".join(dict.fromkeys(str(each.entry) for each in named)),
        },
        [_Program(f"{STEM}.c", shlex.join(binary.options()), None)],
        expected=[each.rule for each in run.errors],
        got=[each.message for each in run.errors],
        cause="\n".join(run.errors[0].details) if run.errors else "",
        workarounds=named[0].known.workarounds if named and named[0].known else [],
        needs_a_failure=bool(setup.faults),
        has_threads=has_threads,
        may_pass=has_threads,
    )
    return {TEXT: text, f"{STEM}.c": as_c(scenario, setup, adapter, release, title)}


def _text(
    title: str,
    release: str,
    facts: Mapping[str, str | None],
    programs: list[_Program],
    expected: Iterable[str],
    **values: object,
) -> str:
    return render_template(
        __package__,
        "report.md.jinja",
        title=title,
        release=release,
        facts={name: value for name, value in facts.items() if value},
        programs=programs,
        expected=[all_rules()[rule].summary for rule in dict.fromkeys(expected)],
        **values,
    )
