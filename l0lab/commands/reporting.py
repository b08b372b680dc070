"""How a command gives out its report, and ends."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import NoReturn

import click

from l0lab.commands.outputs import Outputs
from l0lab.reports.digest import Digest, Shown, checks_of
from l0lab.reports.files import check_outputs, write_text
from l0lab.reports.streams import say
from l0lab.reports.text import render_run, verdict
from l0lab.results.run import Run
from l0lab.running.adapter_names import path_of_build
from l0lab.running.setup import Setup
from l0sim import InputError


def guard_outputs(
    setup: Setup, outputs: Mapping[str, str | None], inputs: Iterable[str | None] = ()
) -> None:
    """Refuse `outputs`, or the setup's timeline, that would replace an input or one another."""
    timeline = None if setup.timeline is None else os.fspath(setup.timeline)
    if timeline == "-":
        raise InputError("--timeline takes a file, as standard output has the report")
    check_outputs({**outputs, "--timeline": timeline}, [*inputs, *_files_of(setup)])


def _files_of(setup: Setup) -> list[str | None]:
    """Return what may be the paths of the files that a setup reads."""
    modules = (name.partition(":")[0].removesuffix(".py") for name in setup.users_objects)
    profiles = [setup.device_name, *map(str.strip, setup.device_name.split(","))]
    return [
        *profiles,
        *(re.sub("(:[0-9]+)+$", "", name) for name in profiles),
        setup.suppress.path if setup.suppress else None,
        setup.baseline.path if setup.baseline else None,
        *(f"{module.replace('.', '/')}.py" for module in modules),
        path_of_build(setup.adapter),
    ]


def files_of_command(words: Sequence[str]) -> list[str | None]:
    """Return what may be the paths that a program is given, as in `--in=data` or `sh -c ...`."""
    given = [*words, *(piece for word in words for piece in re.split(r"""[\s=;&|<>"']+""", word))]
    return [shutil.which(words[0]), "-", *given] if words else []


def again(words: Sequence[str], setup: Setup, command: Sequence[str] = ()) -> str:
    """Return the line that repeats a run: a subcommand's `words`, and the program's `command`."""
    words, options = list(words), setup.options()
    # A file whose name looks like an option goes last.
    if words[0] in ("run", "replay") and re.match("-.", words[1]):
        command = [words.pop(1)]
    parts = ["l0sim", *map(_quote, (*words, *options))]
    for name in sorted(setup.env.keys() - setup.public_env.keys()):
        parts += ["--env", f'{name}="${name}"' if name.isidentifier() else _quote(f"{name}=...")]
    return " ".join([*parts, *(["--", *map(_quote, command)] if command else [])])


def _quote(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    plain = (
        chr(b) if 32 <= b < 127 and chr(b) not in "'\\" else f"\\x{b:02x}"
        for b in os.fsencode(word)
    )
    return f"$'{''.join(plain)}'"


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
