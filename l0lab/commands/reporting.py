"""How a command gives out its report, and ends."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn

import click

from l0lab.commands.outputs import Outputs
from l0lab.reports.digest import Digest, Shown, checks_of
from l0lab.reports.files import write_text
from l0lab.reports.streams import say
from l0lab.reports.text import render_run, verdict
from l0lab.results.run import Run
from l0lab.running.again import again
from l0lab.running.setup import Setup
from l0sim import InputError


def conclude(
    text: str,
    data: object,
    json_path: str | None,
    status: int,
    *,
    files: Mapping[str, str] | None = None,
    unwritten: Sequence[str] = (),
    to_stderr: bool = False,
) -> NoReturn:
    """Give out a report in the forms that were asked for, and exit with `status`.

    `files` are other outputs, by path. One that cannot be written costs no other, and turns only
    a status of 0 into 2, as does each problem in `unwritten`.
    """
    outputs, problems = dict(files or {}), list(unwritten)
    if json_path is not None:
        outputs[json_path] = json.dumps(data, indent=2) + "\n"
    if to_stderr:
        say(text)
    elif "-" not in outputs:
        shown = text if sys.stdout and sys.stdout.isatty() else click.unstyle(text)
        outputs = {"-": f"{shown}\n", **outputs}
    for path, content in outputs.items():
        try:
            write_text(path, content)
        except InputError as error:
            problems.append(str(error))
            if path == "-" and not to_stderr:
                say(text)
    for problem in problems:
        say(f"Error: {problem}")
    raise click.exceptions.Exit(status or 2 * bool(problems))


def status_of(run: Run, require_verdict: bool) -> int:
    return int(bool(run.errors or (require_verdict and run.inconclusive)))


def digest_of(run: Run, command: str, subject: str, line: str, failure: str) -> Digest:
    """`line` repeats the run, and `failure` is why the command fails if no error says so."""
    checks = checks_of(run, subject, line, failure)
    return Digest(command, subject, verdict(run), checks, [Shown(run, again=line)])


def lack_of_a_verdict(run: Run, require_verdict: bool) -> str:
    return f"Could not judge: {run.inconclusive[0]}" if require_verdict and run.inconclusive else ""


def conclude_run(
    run: Run, words: Sequence[str], setup: Setup, outputs: Outputs, require_verdict: bool
) -> NoReturn:
    """`words` are the subcommand, its script or log, and any options that `setup` lacks."""
    line, failure = again(words, setup), lack_of_a_verdict(run, require_verdict)
    conclude(
        render_run(run, line),
        run.as_data(),
        outputs.json,
        status_of(run, require_verdict),
        files=outputs.render(lambda: digest_of(run, words[0], words[1], line, failure)),
        unwritten=run.unwritten,
    )
