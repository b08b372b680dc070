"""What a search or a comparison can be aimed at. Each pickles, so workers can run it too."""

import inspect
import os
import signal
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import chdir, suppress
from functools import cached_property, partial
from pathlib import Path
from uuid import UUID, uuid4

from attrs import evolve, field, frozen

from l0lab.catalogue import entries, find_entry, names_an_entry
from l0lab.naming.sources import name_in_execution
from l0lab.programs.features import features_of
from l0lab.programs.generator import generate
from l0lab.programs.interpreter import with_checked_reads
from l0lab.programs.source import Program
from l0lab.programs.transcript import transcribe
from l0lab.replay.logs import replay
from l0lab.replay.reading import Log, read_log
from l0lab.results.finding import ReportedFinding
from l0lab.results.run import Run
from l0lab.running.rules import PROGRAM_FAILED
from l0lab.running.runner import Scenario, run_scenario
from l0lab.running.scripts import ScriptFile
from l0lab.running.setup import Setup
from l0lab.search.reruns import RERUNS
from l0lab.search.shell import Shell
from l0sim import InputError, Machine

Source = tuple[str, Setup]
"""A scenario file, and what else it needs."""


class Target(ABC):
    @property
    def setup(self) -> Setup:
        """The choices that it makes itself. `run` puts the caller's on top."""
        return Setup()

    @abstractmethod
    def run(self, setup: Setup) -> Run: ...

    @abstractmethod
    def command(self) -> tuple[list[str], list[str]]:
        """Return the words of the `l0sim` command that runs it, and those after its `--`."""

    def sources(self, setup: Setup) -> Iterator[Source]:
        """Yield scenario files that may do the same, the best first. None has the user's code."""
        return iter(())


def _source_of(program: Program | None) -> list[Source]:
    return [(evolve(program, setup=Setup()).text(), program.setup)] if program else []


@frozen
class EntryTarget(Target):
    """An entry's main trigger, without its defect."""

    name: str

    @property
    def setup(self) -> Setup:
        entry = find_entry(self.name)
        return Setup(adapter=entry.adapter) | entry.cases[0].setup

    @property
    def scenario(self) -> Scenario:
        return find_entry(self.name).cases[0].scenario

    def run(self, setup: Setup) -> Run:
        return run_scenario(self.scenario, self.setup | setup)

    def command(self) -> tuple[list[str], list[str]]:
        return ["run", self.name], []

    def sources(self, setup: Setup) -> Iterator[Source]:
        text = Path(inspect.getfile(self.scenario)).read_text("utf-8").partition("\nENTRY = ")[0]
        yield text.replace(f"def {self.scenario.__name__}(", "def scenario("), Setup()


@frozen
class ScriptTarget(Target):
    """The current folder is put back after it, as the outputs' paths start from there."""

    file: ScriptFile

    @cached_property
    def setup(self) -> Setup:
        """It takes a run of the script's top level. It stays here, as it need not pickle."""
        with chdir(os.curdir):
            return self.file.load().setup

    def run(self, setup: Setup) -> Run:
        # Loaded afresh, so that what the script keeps in globals does not reach the next run.
        with chdir(os.curdir):
            scenario, own = self.file.load()
            return run_scenario(scenario, own | setup)

    def command(self) -> tuple[list[str], list[str]]:
        return ["run", self.file.path], []

    def sources(self, setup: Setup) -> Iterator[Source]:
        setup = Setup(adapter=self.setup.adapter) | setup
        for literal in (False, True):
            yield from _source_of(transcribe(self.run, setup, literal=literal)[1])


@frozen
class LogTarget(Target):
    log: Log

    @property
    def setup(self) -> Setup:
        return Setup(env=self.log.env)

    def run(self, setup: Setup) -> Run:
        return replay(self.log, setup)

    def command(self) -> tuple[list[str], list[str]]:
        return self.log.command, []

    def sources(self, setup: Setup) -> Iterator[Source]:
        for part in self.log.parts:
            run = partial(replay, evolve(self.log, parts=[part]))
            for literal in (False, True) if len(self.log.parts) == 1 or run(setup).errors else ():
                yield from _source_of(transcribe(run, setup, only_ur=True, literal=literal)[1])


@frozen
class GeneratedTarget(Target):
    seed: int
    adapter: str

    @property
    def program(self) -> Program:
        return generate(self.seed, features_of(self.adapter))

    @property
    def setup(self) -> Setup:
        return self.program.setup

    def run(self, setup: Setup) -> Run:
        program = self.program
        return run_scenario(with_checked_reads(program.scenario()), program.setup | setup)

    def command(self) -> tuple[list[str], list[str]]:
        return ["explore", "--generate", "--seed", str(self.seed), "--schedules", "1"], []

    def sources(self, setup: Setup) -> Iterator[Source]:
        yield evolve(self.program, setup=Setup()).text(), Setup()


@frozen
class CommandTarget(Target):
    """An unmodified program. Its own output is dropped, and a status other than 0 is an error."""

    words: tuple[str, ...]
    _search: UUID = field(init=False, factory=uuid4)
    """A worker may outlive a search, and the program be another by the next."""
    _shell: Shell = field(init=False, eq=False)

    @_shell.default
    def _this_shell(self) -> Shell:
        return Shell.here(self.words[0])

    def run(self, setup: Setup) -> Run:
        return RERUNS.run(self._search, setup, partial(self._execute, setup))

    def _execute(self, setup: Setup, prepare: Callable[[Machine], None]) -> Run:
        from l0lab.native.execution import execute

        with self._shell.entered() as variables:
            execution = execute(
                self.words, setup, shell=variables, stdout=subprocess.DEVNULL, prepare=prepare
            )
        run, status, signalled, *_ = execution
        if signalled:
            # It was meant for the search. How the program took it is no fault of the program's.
            signal.raise_signal(signalled)
            raise KeyboardInterrupt
        name_in_execution(execution, setup, None)
        if status and not run.errors:
            message = f"the program exited with status {status}"
            failure = ReportedFinding.after_the_run(PROGRAM_FAILED, run.simulated_ns, message)
            run.findings.append(failure)
        return run

    def command(self) -> tuple[list[str], list[str]]:
        return ["exec"], list(self.words)


def find_target(text: str, rank: int | None = None) -> Target:
    """Return the entry of that name, or else the script (`.py`) or the log at that path."""
    if names_an_entry(text):
        return EntryTarget(text)
    if text.endswith(".py"):
        return ScriptTarget(ScriptFile.read(text))
    if text != "-" and not os.path.exists(text):
        raise InputError.unknown("entry or file", text, [*entries(), "SCRIPT.py", "LOG"])
    if os.access(text, os.X_OK) and os.path.isfile(text) and _is_a_program(text):
        raise InputError(f"{text} is a program. Give it after `--`, to `l0sim explore` or `exec`")
    return LogTarget(read_log(text, rank))


def _is_a_program(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(4).startswith((b"\x7fELF", b"#!"))
    return False
