"""Shrinks a failure: first its schedule, to a token, then its calls, to a scenario file."""

import ast
import io
import itertools
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from typing import Any

from attrs import evolve

from adapter.common.settings import understood
from l0lab.programs.interpreter import with_checked_reads
from l0lab.programs.shrinking import Shrinker, remove_chunks
from l0lab.programs.source import with_setup
from l0lab.results.run import Run
from l0lab.running import rules
from l0lab.running.adapter_names import plain_adapter
from l0lab.running.runner import run_scenario
from l0lab.running.setup import Setup
from l0lab.search.strategies import NAMED, sampled
from l0lab.search.targets import Target
from l0sim import choices

_MAX_SCHEDULE_RUNS = 300
_MAX_RUNS_TO_PIN = 50
_MAX_SCENARIO_RUNS = 4000
_MAX_DRIVER_CALLS = 10_000_000
_MAX_WHILE_TURNS = 200_000
_FALLBACKS = ("lazy", "random:1", "random:2", "random:3")
_FILE_NAME = "shrunk.py"


class _Enough(Exception):
    """A budget is used up."""


def error_rules(run: Run) -> set[str]:
    return {error.rule for error in run.errors}


def has_threads(run: Run) -> bool:
    """Whether the order of a native program's threads was a freedom."""
    return bool(choices.threads_to_choose_from(run.choices))


def shrink_schedule(
    run_under: Callable[[str], Run | None], schedule: str, run: Run
) -> tuple[str, Run]:
    """Return the simplest schedule found for which `run_under` still gives a failing run."""
    for name in NAMED:
        if name == schedule:
            return schedule, run
        if (simpler := run_under(name)) and not has_threads(simpler):
            return name, simpler
    unusual = [choice for choice in choices.unpack_choices(run.choices) if choice.value]
    best, runs = (schedule, run), itertools.count()

    def remove(chunk: Sequence[choices.Choice]) -> bool:
        nonlocal best, unusual
        if next(runs) > _MAX_SCHEDULE_RUNS:
            raise _Enough
        doomed = set(chunk)
        rest = [choice for choice in unusual if choice not in doomed]
        if failing := run_under(token := choices.format_token(rest)):
            unusual = rest
            # A seed is a better token than hundreds of choices.
            best = (token, failing) if len(token) < 400 else best
        return failing is not None

    with suppress(_Enough):
        remove([])
        remove_chunks(lambda: unusual, remove)
    return best


class Reduction:
    """It always holds the smallest failure so far, so it may be read after an interrupt."""

    def __init__(self, target: Target, setup: Setup, schedule: str, run: Run) -> None:
        self.target = target
        self.token = schedule
        self.run = run
        self.on_run: Callable[[], None] = lambda: None
        self._given = setup
        self._setup = evolve(target.setup | setup, timeline=None, observers=())
        # The calls alone can break a check's rule, but not what a script expects.
        general = (error for error in run.errors if error.rule != rules.EXPECTATION.id)
        self._rule = next(general, run.errors[0]).rule
        self._allowed = error_rules(run)
        self._shrinker: Shrinker | None = None
        self._plain: Setup | None = None
        self._needs_timing = False
        self._runs = self._driver_calls = 0

    @property
    def scenario(self) -> str | None:
        """The scenario file. The defects, and an adapter with bugs of its own, are left out."""
        if self._shrinker is None:
            return None
        adapter = (self._plain or self._setup).adapter or self.run.adapter
        schedule = None if self._setup.schedule == "timed" else self._setup.schedule
        own = evolve(self._setup, adapter=adapter, defects=(), schedule=schedule)
        return with_setup(self._shrinker.text, own)

    @property
    def scenario_options(self) -> Setup:
        """What `l0sim run` needs besides that file in order to fail."""
        setup = self._setup
        adapter = setup.adapter if setup.adapter not in ("v1", "v2") else None
        env = {name: value for name, value in setup.env.items() if name not in setup.public_env}
        return evolve(setup, adapter=adapter, env=env, device=None, schedule=None, faults=())

    @property
    def is_left_to_chance(self) -> bool:
        """Whether the token leaves the order of the program's threads to real time."""
        return self.token in NAMED and has_threads(self.run)

    def pin_threads(self) -> None:
        """Look for a schedule that fails alike, and decides the order of threads too."""
        seeded = itertools.islice(sampled("random", 0, 0), _MAX_RUNS_TO_PIN)
        for schedule in (choices.format_token([]), *seeded):
            if run := self._run_target(schedule):
                self.token, self.run = schedule, run
                return

    def reduce(self) -> None:
        self.token, self.run = shrink_schedule(self._run_target, self.token, self.run)
        chosen = Setup(schedule=self.token)
        for text, needs in self.target.sources(self._given | chosen):
            shrinker = Shrinker(text, self._still_fails, self._rule.endswith("-LEAK"))
            setup = self._setup | needs | chosen
            first = self._run_text(shrinker.text, setup)
            if first is not None and self._rule in error_rules(first):
                self._setup = setup
                self._allowed |= error_rules(first)
                self._shrink(shrinker)
                return

    def _shrink(self, shrinker: Shrinker) -> None:
        plain = Setup(adapter="v2" if plain_adapter(self.run.adapter) == "v2" else "v1")
        # If the correct adapter passes, it vouches for each step.
        self._plain = plain if self._passes(shrinker.text, _on(plain, self._setup)) else None
        self._needs_timing = self._plain is None and self._passes(shrinker.text, self._when_timed)
        self._shrinker = shrinker
        with suppress(_Enough):
            shrinker.shrink()
            self._simplify_setup(shrinker.text)
            shrinker.shrink()

    def _run_target(self, schedule: str) -> Run | None:
        # Threads that meet outside their calls may fail by luck, which makes a poor token.
        for _ in range(2):
            self.on_run()
            run = self.target.run(self._given | Setup(schedule=schedule))
            if self._rule not in error_rules(run):
                return None
            if schedule in NAMED or not has_threads(run):
                break
        return run

    @property
    def _when_timed(self) -> Setup:
        return evolve(self._setup, schedule="timed")

    def _passes(self, text: str, setup: Setup) -> bool:
        run = self._run_text(text, setup)
        return run is not None and not run.errors

    def _still_fails(self, text: str) -> bool:
        self._runs += 1
        if self._runs > _MAX_SCENARIO_RUNS or self._driver_calls > _MAX_DRIVER_CALLS:
            raise _Enough
        schedule = self._setup.schedule
        # Fewer calls shift the choices that a token or a seed makes.
        for candidate in (schedule, *(() if schedule in NAMED else _FALLBACKS)):
            verdict = self._judge(text, setup := evolve(self._setup, schedule=candidate))
            if verdict is not False:
                self._setup = setup if verdict else self._setup
                return bool(verdict)
        return False

    def _judge(self, text: str, setup: Setup) -> Run | bool | None:
        """Return the run if it fails as wanted, False if it passes, None if it is no good."""
        run = self._run_text(text, setup)
        if run is None or not error_rules(run) <= self._allowed:
            return None
        if self._rule not in error_rules(run):
            return False
        if self._plain and not self._passes(text, _on(self._plain, setup)):
            return None
        # Without this, a mistake that needs bad luck would shrink to a plainer one.
        if self._needs_timing and not self._passes(text, self._when_timed):
            return None
        return run

    def _simplify_setup(self, text: str) -> None:
        for name in list(self._setup.env):
            env = {key: value for key, value in self._setup.env.items() if key != name}
            if self._judge(text, setup := evolve(self._setup, env=env)):
                self._setup = setup
        if self._given.device is None and self._judge(
            text, setup := evolve(self._setup, device=None)
        ):
            self._setup = setup

        def run_under(schedule: str) -> Run | None:
            run = self._judge(text, evolve(self._setup, schedule=schedule))
            return run if isinstance(run, Run) else None

        if run := run_under(schedule := self._setup.schedule or "timed"):
            self._setup = evolve(self._setup, schedule=shrink_schedule(run_under, schedule, run)[0])

    def _run_text(self, text: str, setup: Setup) -> Run | None:
        """Return None for a file that the cuts have broken."""
        self.on_run()
        names: dict[str, Any] = {"__name__": "shrunk", "_turn": _turn_counter()}
        try:
            with redirect_stdout(io.StringIO()):
                exec(compile(_bounded(text), _FILE_NAME, "exec"), names)
                scenario = names["scenario"]
                checked = self._rule == rules.WRONG_BYTES.id
                run = run_scenario(with_checked_reads(scenario) if checked else scenario, setup)
        except Exception:
            return None
        self._driver_calls += sum(run.ze_calls.values())
        return run


def _on(plain: Setup, setup: Setup) -> Setup:
    return evolve(setup, defects=(), pool=None, env=understood(setup.env)) | plain


def _bounded(text: str) -> ast.Module | str:
    """Count the turns of each `while`, since a cut may have removed its way out."""
    if "while " not in text:
        return text
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.While):
            node.body.insert(0, ast.parse("_turn()").body[0])
    return ast.fix_missing_locations(tree)


def _turn_counter() -> Callable[[], None]:
    turns = itertools.count()

    def turn() -> None:
        if next(turns) > _MAX_WHILE_TURNS:
            raise TimeoutError

    return turn
