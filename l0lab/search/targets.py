"""What a search or a comparison can be aimed at. Each pickles, so workers can run it too."""

import inspect
import os
import subprocess
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

from attrs import evolve, frozen

from l0lab.catalogue import entries, find_entry
from l0lab.programs.generator import features_of, generate
from l0lab.programs.interpreter import with_checked_reads
from l0lab.programs.source import Program
from l0lab.programs.transcript import transcribe_log
from l0lab.replay.logs import replay_log
from l0lab.running.result import Run
from l0lab.running.runner import run_scenario
from l0lab.running.scripts import load_script
from l0lab.running.setup import Setup
from l0sim import InputError


class Target(ABC):
    @property
    def setup(self) -> Setup:
        """The choices that it makes itself. `run` puts the caller's on top."""
        return Setup()

    @abstractmethod
    def run(self, setup: Setup) -> Run: ...

    @abstractmethod
    def command(self) -> tuple[list[str], list[str]]:
        """Return the words of the `l0sim` command that runs it, before and after the options."""

    def source(self, setup: Setup) -> tuple[str, Setup] | None:
        """Return a scenario file that does the same and what else it needs, if there can be one."""
        return None


@frozen
class EntryTarget(Target):
    """An entry's main trigger, without its defect."""

    name: str

    @property
    def setup(self) -> Setup:
        entry = find_entry(self.name)
        return Setup(adapter=entry.adapter) | entry.cases[0].setup

    def run(self, setup: Setup) -> Run:
        return run_scenario(find_entry(self.name).cases[0].scenario, self.setup | setup)

    def command(self) -> tuple[list[str], list[str]]:
        return ["run", self.name], []

    def source(self, setup: Setup) -> tuple[str, Setup]:
        scenario = find_entry(self.name).cases[0].scenario
        text = Path(inspect.getfile(scenario)).read_text("utf-8").partition("\nENTRY = ")[0]
        return text.replace(f"def {scenario.__name__}(", "def scenario("), Setup()


@frozen
class ScriptTarget(Target):
    path: str

    @property
    def setup(self) -> Setup:
        return load_script(self.path).setup

    def run(self, setup: Setup) -> Run:
        # Loaded afresh, so that what the script keeps in globals does not reach the next run.
        scenario, own = load_script(self.path)
        return run_scenario(scenario, own | setup)

    def command(self) -> tuple[list[str], list[str]]:
        return ["run", self.path], []

    def source(self, setup: Setup) -> tuple[str, Setup] | None:
        with suppress(OSError, UnicodeDecodeError):
            return Path(self.path).read_text("utf-8-sig"), Setup()
        return None


@frozen
class LogTarget(Target):
    path: str
    rank: int | None = None

    def run(self, setup: Setup) -> Run:
        return replay_log(self.path, setup, rank=self.rank)

    def command(self) -> tuple[list[str], list[str]]:
        return ["replay", self.path] + ([] if self.rank is None else ["--rank", str(self.rank)]), []

    def source(self, setup: Setup) -> tuple[str, Setup]:
        program = transcribe_log(self.path, setup, self.rank)
        return evolve(program, setup=Setup()).text(), program.setup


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

    def source(self, setup: Setup) -> tuple[str, Setup]:
        return evolve(self.program, setup=Setup()).text(), Setup()


@frozen
class CommandTarget(Target):
    """An unmodified program. Its own output is dropped, and a status other than 0 is an error."""

    words: tuple[str, ...]

    def run(self, setup: Setup) -> Run:
        from l0lab.native.execution import execute
        from l0lab.search.rules import failed_program

        run, status = execute(self.words, setup, stdout=subprocess.DEVNULL)
        if status and not run.errors:
            run.findings.append(failed_program(status, run.simulated_ns))
        return run

    def command(self) -> tuple[list[str], list[str]]:
        return ["exec"], ["--", *self.words]


def find_target(text: str, rank: int | None = None) -> Target:
    """Return the entry of that name, or else the script (`.py`) or the log at that path."""
    if text in entries():
        return EntryTarget(text)
    if text == "-":
        raise InputError("a log is read many times here, so give a file and not standard input")
    if text.endswith(".py"):
        return ScriptTarget(text)
    if not os.path.exists(text):
        raise InputError.unknown("entry or file", text, [*entries(), "SCRIPT.py", "LOG"])
    if os.access(text, os.X_OK) and os.path.isfile(text) and _is_a_program(text):
        raise InputError(f"{text} is a program. Give it after `--`, to `l0sim explore` or `exec`")
    return LogTarget(text, rank)


def _is_a_program(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(4).startswith((b"\x7fELF", b"#!"))
    return False
