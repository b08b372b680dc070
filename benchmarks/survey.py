"""Runs each entry on the first and last of Intel's binaries that have it, and notes its signs.

    python benchmarks/survey.py [--keep FOLDER] [NAME...]

It rewrites l0lab/catalogue/observations.json, or just those entries of it. `explain` and the naming
of findings compare with that, and `bugs --report` quotes it. Each reproducer is compiled and run
under `exec`, and what it prints is read as `explain` reads a user's text. A bug that no release has
is observed on the model. With --keep, the runs are kept there and used again.
"""

import argparse
import json
import pickle
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cattrs
from attrs import evolve

from adapter.intel.releases import FIRST_WITH_V2, choice_of
from l0lab import Setup, run_scenario
from l0lab.catalogue import entries
from l0lab.catalogue import observations as stored
from l0lab.catalogue.observations import Kind, Observation, Symptom, Trial
from l0lab.catalogue.reproduction import reproduce
from l0lab.naming.guesses import kind_of, symptom_of, words_of
from l0lab.programs.interception import intercept_faults
from l0lab.reproducers.c_program import as_c
from l0lab.reproducers.report import programs_of
from l0lab.running.adapter_names import plain_adapter
from l0lab.symptoms.evidence import Evidence, usual_name
from l0lab.symptoms.explanation import read_evidence
from l0lab.symptoms.leak_tables import ROWS, judge_counts
from l0sim import InputError

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from reproducer_rig import build, execute, pasted

REMEDIES = [
    {f"UR_L0_{name}": value}
    for name, values in {
        "USE_DRIVER_INORDER_LISTS": "10",
        "CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH": "10",
        "QUEUE_SYNCHRONIZE_NON_BLOCKING": "0",
        "QUEUE_FINISH_HOLD_LOCK": "1",
        "IN_ORDER_BARRIER_BY_SIGNAL": "0",
        "USE_IMMEDIATE_COMMANDLISTS": "10",
        "BATCH_SIZE": "1",
        "USE_COPY_ENGINE": "0",
        "DISABLE_EVENTS_CACHING": "1",
        "SERIALIZE": "2",
    }.items()
    for value in values
]
"""The mildest first."""
MOST_WORKAROUNDS = 3
PLACES = re.compile(r" at \S+:\d+|line \d+: ")
SEEDS = [f"random:{seed}" for seed in range(20)]
HANGS = "ZE-EVENT-NEVER-SIGNALLED", "ZE-LIST-NEVER-SUBMITTED", "HOST-DEADLOCK"


class Survey:
    def __init__(self, entry, is_of_the_first=False):
        self.entry, self.case = entry, entry.cases[0]
        self.triggers = [each for each in entry.cases if not each.twin]
        self.adapter = plain_adapter(self.case.setup.adapter) or entry.adapter
        self.release = entry.span and entry.span.last
        if is_of_the_first:
            self.release = max(entry.span.first, FIRST_WITH_V2 * (self.adapter == "v2"))
        self.binary = self.release and f"intel:{self.release}:{self.adapter}"

    def schedules(self, case):
        return [*dict.fromkeys([case.setup.schedule, "lazy", "eager", *SEEDS * self.is_timed])]

    @property
    def is_timed(self):
        return self.entry.timing_dependent

    def modelled(self, case, env):
        if self.release:
            adapter = plain_adapter(case.setup.adapter) or self.entry.adapter
            return evolve(case.setup, adapter=f"{adapter}@{self.release}", env=env)
        return evolve(case.setup, adapter=self.adapter, defects=self.entry.name, env=env)

    def needed_variables(self):
        env = dict(self.case.setup.env)
        for name in list(env):
            fewer = {key: value for key, value in env.items() if key != name}
            setups = (
                self.modelled(self.case, fewer) | Setup(schedule=s)
                for s in self.schedules(self.case)
            )
            if any(self.case.shows_in(run_scenario(self.case.scenario, each)) for each in setups):
                env = fewer
        return env

    def clears(self, workaround, variables):
        """On the model under several schedules, which is quick, and then on the binary.

        It may leave the errors that a fix would leave, which are those of other bugs.
        """
        other = "v2" if self.adapter == "v1" else "v1"
        for case in self.triggers:
            own = variables if case is self.case else case.setup.env
            env = {name: value for name, value in {**own, **workaround}.items() if value}
            setup = self.modelled(case, env)
            fixed = evolve(self.modelled(case, own), defects=(), without={self.entry.name})
            left = {error.rule for error in run_scenario(case.scenario, fixed).errors}
            left -= {*case.rules_on(self.binary), case.draws}
            if workaround == choice_of(other):
                if not self.release:
                    return False
                setup = evolve(setup, adapter=f"{other}@{self.release}")
            setups = [setup | Setup(schedule=each) for each in self.schedules(case)]
            if self.release:
                binary = f"intel:{self.release}:{plain_adapter(setup.adapter)}"
                setups += [evolve(each, adapter=binary) for each in setups[:5]]
            try:
                runs = (run_scenario(case.scenario, each) for each in setups)
                if any(error.rule not in left for run in runs for error in run.errors):
                    return False
            except InputError:
                return False
        return True

    def faults(self, variables):
        """Return the faults of the trigger's own blocks, counted from the program's start."""
        specs = []

        def watch(machine, _):
            def note(spec):
                kind, number, *function = spec.split(":")
                before = machine.ze.calls[function[0]] if function else machine.faults.points[kind]
                specs.append(":".join([kind, str(before + int(number)), *function]))
                return nullcontext()

            intercept_faults(machine, note)

        setup = self.modelled(self.case, variables) | Setup(observers=(watch,))
        run_scenario(self.case.scenario, setup)
        return [*self.case.setup.faults, *specs[:4]]

    def failure_in(self, report):
        """Return what shows the bug, if anything does: a finding, and the program's own words."""
        rules = {*map(kind_of, self.case.rules_on(self.binary))}
        errors = [each for each in report["findings"] if each["severity"] == "error"]
        finding = next((e for e in errors if kind_of(e["rule"]) in rules), None)
        printed = re.search(r"^(FAIL|ur_die): .*", report["output"], re.MULTILINE)
        said = f"{finding['rule']}: {finding['message']}" if finding else ""
        return said, printed[0] if printed else ""

    def trial(self, program, faults):
        text = program.with_suffix(f".{program.name}").read_text()
        device = "bmg" if "native_recording" in text else self.case.setup.device
        # Only a seed repeats the order of threads.
        first = SEEDS if self.is_timed and re.search("std::thread|pthread_create", text) else [None]
        for schedule in dict.fromkeys([*first, *self.schedules(self.case)]):
            setup = Setup(adapter=self.binary, device=device, schedule=schedule, faults=faults)
            finding, printed = self.failure_in(execute(program, *setup.options()))
            # A fault that strikes another call than it was meant for makes that one fail.
            if finding or (printed and not faults):
                return Trial(tuple(setup.options()), finding, printed)
        return None

    def texts_in_c(self, variables):
        """Return what a user would paste of the case, if it fails."""
        setup = evolve(self.case.setup, env=variables)
        with TemporaryDirectory() as folder, suppress(InputError):
            text = as_c(self.case.scenario, setup, self.adapter, self.release, self.entry.name)
            (source := Path(folder, "c.c")).write_text(text)
            program = build(source, self.release)
            if trial := self.trial(program, self.faults(variables)):
                return pasted(program, *trial.options)
        return None

    def clears_the_program(self, workaround, program, trial):
        options = [each.removesuffix(f":{self.adapter}") for each in trial.options]
        report = execute(program, *options, *(f"--env={n}={v}" for n, v in workaround.items()))
        if any(each["rule"] in HANGS for each in report["findings"]):
            return False
        return not (report["status"] or report["inconclusive"] or any(self.failure_in(report)))

    def run(self):
        """Return all that has to be run, as plain data."""
        with TemporaryDirectory() as folder:
            return self.run_in(Path(folder))

    def run_in(self, folder):
        variables = self.needed_variables()
        own = [
            outcome.before for outcome in reproduce(self.entry).outcomes if not outcome.case.twin
        ]
        on_binary = []
        for case in self.triggers if self.release else ():
            setup = evolve(case.setup, adapter=self.modelled(case, {}).adapter)
            setup = evolve(setup, adapter=f"intel:{self.release}:{plain_adapter(setup.adapter)}")
            runs = (
                run_scenario(case.scenario, setup | Setup(schedule=s)) for s in self.schedules(case)
            )
            on_binary += [*filter(None, [next(filter(case.shows_in, runs), None)])]
        programs, trials, texts = {}, {}, None
        with suppress(InputError):
            for suffix, text in programs_of(self.entry, variables).items() if self.release else ():
                (source := folder / f"{suffix}.{suffix}").write_text(text)
                programs[suffix] = build(source, self.release)
                if trial := self.trial(programs[suffix], self.faults(variables)):
                    trials[suffix] = trial
        if "c" in trials:
            texts = pasted(programs["c"], *trials["c"].options)
        unset = [{name: ""} for name in variables]
        other = choice_of("v2" if self.adapter == "v1" else "v1")
        workarounds = []
        for each in [*unset, other, *REMEDIES]:
            is_new = not each.keys() & variables.keys() or each in unset
            if len(workarounds) < MOST_WORKAROUNDS and is_new and self.clears(each, variables):
                in_sycl = programs.get("cpp"), trials.get("cpp")
                workarounds += [each] * (None in in_sycl or self.clears_the_program(each, *in_sycl))
        return variables, own, on_binary, trials, texts, workarounds

    def observation(self, variables, own, on_binary, trials, texts, workarounds):
        rules = {kind_of(error.rule) for run in own for error in run.errors}
        rules |= {kind_of(rule) for case in self.triggers for rule in case.rules_on(self.binary)}
        runs = on_binary or own
        errors = [error for run in runs for error in run.errors if kind_of(error.rule) in rules]
        symptoms = [*map(symptom_of, errors), *read_evidence(self.entry.also_shows_as).symptoms]
        if any("of:ze_event" in each.marks and "ZE-LEAK" in each.marks for each in symptoms):
            # What leaks an event once makes them pile up in a loop.
            symptoms.append(Symptom(Kind.FINDING, frozenset({"ZE-GROWTH", "of:event"})))
        words = words_of(runs[0])
        outward = [each for run in own for each in symptoms_of_the_model(run, words)]
        if texts:
            read = [read_evidence(texts["plain"]), read_evidence(texts["log"] + texts["debug"])]
            words = words.union(*(each.words for each in read))
            kinds = {each.kind for each in outward} - {Kind.GROWTH}
            kinds |= {Kind.ABORT, Kind.CRASH, Kind.HANG}
            kinds |= {Kind.ERROR} if " returned " in trials["c"].printed else set()
            seen = merged(each for one in read for each in one.symptoms if each.kind in kinds)
            if polled := re.search(r"polling .*ASK\((\w+)", trials["c"].printed):
                seen.append(Symptom(Kind.HANG, frozenset({"poll", f"in:{polled[1]}"})))
            shown = {each.kind for each in seen}
            outward = seen + [each for each in outward if each.kind not in shown]
        main = next(
            e
            for e in errors
            if kind_of(e.rule) in map(kind_of, self.case.rules_on(runs[0].adapter))
        )
        return Observation(
            adapter=runs[0].adapter if on_binary else f"{self.adapter} with the defect",
            finding=PLACES.sub("", f"{main.rule}: {main.message}"),
            variables=variables,
            workarounds=tuple(workarounds),
            symptoms=tuple(dict.fromkeys([*outward, *symptoms])),
            words=frozenset(words),
            trials={
                suffix: Trial(
                    each.options, *(PLACES.sub("", s) for s in (each.finding, each.printed))
                )
                for suffix, each in trials.items()
            },
        )


def merged(symptoms):
    """A backtrace and the debug output tell of the same hang."""
    marks = {}
    for each in symptoms:
        marks.setdefault(each.kind, frozenset())
        marks[each.kind] |= each.marks if each.kind is Kind.HANG or not marks[each.kind] else set()
    return [Symptom(*each) for each in marks.items()]


def symptoms_of_the_model(run, words):
    """Yield what a user would have seen of a run's errors."""
    functions = {name for row in ROWS.values() for names in row for name in names}
    table = Evidence()
    judge_counts({name: run.ze_calls.get(name, 0) for name in functions}, table)
    words |= table.words
    for error in run.errors:
        where = {
            f"in:{usual_name(name)}" for name in re.findall(r"\bur[A-Z]\w+", error.message)[:1]
        }
        if error.rule == "ZE-LEAK":
            yield from (each for each in table.symptoms if each.kind is Kind.LEAK)
        elif error.rule == "ZE-GROWTH":
            yield Symptom(Kind.GROWTH, frozenset(re.findall(r"driver (.*)s keep", error.message)))
        elif (error.rule in HANGS and "never" in error.message) or error.rule == HANGS[-1]:
            polls = (
                bool(where & {"in:urEventGetInfo", "in:urQueueGetInfo"}) and "poll" in error.message
            )
            manner = "lock" if error.rule == HANGS[-1] else "poll" if polls else "device"
            yield Symptom(Kind.HANG, frozenset({manner, *where}))
        elif error.rule == "UR-CRASH":
            yield Symptom(Kind.CRASH, frozenset(where))


def kept_in(keep, name, make):
    if keep and Path(keep, name).exists():
        return pickle.loads(Path(keep, name).read_bytes())
    result = make()
    if keep:
        Path(keep, name).write_bytes(pickle.dumps(result))
    return result


def observe(keep, name):
    entry = entries()[name]
    survey = Survey(entry)
    seen = survey.observation(*kept_in(keep, name, survey.run))
    # Its first release may fail in another place, or with another code. It has other leaks, though.
    kinds = {each.kind for each in seen.symptoms} & {Kind.ABORT, Kind.CRASH, Kind.HANG, Kind.ERROR}
    if kinds and entry.span and entry.span.first != entry.span.last:
        run_first = partial(Survey(entry, is_of_the_first=True).texts_in_c, seen.variables)
        if texts := kept_in(keep, f"{name}.first", run_first):
            read = read_evidence(texts["plain"]), read_evidence(texts["log"] + texts["debug"])
            more = merged(each for one in read for each in one.symptoms if each.kind in kinds)
            seen = evolve(seen, symptoms=tuple(dict.fromkeys([*seen.symptoms, *more])))
    return seen


def main(names, keep, jobs):
    path = Path(stored.__file__).with_suffix(".json")
    converter = cattrs.Converter(
        unstruct_collection_overrides={frozenset: sorted}, omit_if_default=True
    )
    found = {name: each for name, each in stored.observations().items() if name in entries()}
    with ProcessPoolExecutor(jobs) as pool:
        for name, seen in zip(names, pool.map(partial(observe, keep), names), strict=True):
            found[name] = seen
            kinds = sorted({each.kind.value for each in seen.symptoms} - {Kind.FINDING.value})
            print(name, seen.adapter, *seen.trials, *kinds, len(seen.workarounds), flush=True)
    lines = (
        f"{json.dumps(n)}: {json.dumps(converter.unstructure(found[n]))}" for n in sorted(found)
    )
    path.write_text(f'{{"format": {stored.FORMAT}, "entries": {{\n' + ",\n".join(lines) + "\n}}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=list(entries()))
    parser.add_argument("--keep", metavar="FOLDER")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    main(options.names, options.keep, options.jobs)
