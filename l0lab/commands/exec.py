"""`l0sim exec`."""

import shlex
from contextlib import nullcontext

import click

from l0lab.commands.options import again, check_outputs, json_option, run_options
from l0lab.native.execution import execute
from l0lab.reports.files import check_output, open_output, write_json
from l0lab.reports.text import render_run
from l0lab.running.setup import Setup
from l0sim.native import GRACE_S

_OWN_HELP = {
    "adapter": "intel:RELEASE[:v1|:v2] puts that release on the program's library path.",
    "env": "Set a variable, on top of those that the program inherits. Repeatable.",
}


@click.command("exec", context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
@run_options
@click.option("--log", metavar="FILE", help="Save the program's UR calls, for replay and explore.")
@click.option("--loader", metavar="PATH", help="Run behind this real libze_loader.so.1.")
@click.option(
    "--grace",
    metavar="SECONDS",
    type=click.FloatRange(0, 86_400),
    default=GRACE_S,
    show_default=True,
    help="How long other threads get to end a wait that nothing else can.",
)
@json_option
def command(
    words: tuple[str, ...],
    setup: Setup,
    log: str | None,
    loader: str | None,
    grace: float,
    json_path: str | None,
) -> None:
    """Run an unmodified Level Zero, UR or SYCL program on the simulated device.

    The report goes to standard error. The exit status is the program's own, unless that is 0.
    """
    if grace != grace:
        raise click.BadParameter("nan is not a time", param_hint="--grace")
    check_outputs(setup, json_path, *words)
    # A report on standard output must be all that is there.
    stdout = 2 if json_path == "-" else None
    if log == "-":
        raise click.BadParameter(
            "standard output is the program's; give a file", param_hint="--log"
        )
    check_output(log, setup.device, *words)
    with nullcontext() if log is None else open_output(log) as copy:
        run, status = execute(words, setup, loader=loader, grace_s=grace, stdout=stdout, log=copy)
    options = [] if loader is None else ["--loader", loader]
    text = render_run(run, f"{again(['exec', *options], setup)} -- {shlex.join(words)}")
    click.echo(text.encode(errors="backslashreplace").decode(), err=True)
    if json_path is not None:
        write_json(json_path, {**run.as_data(), "status": status})
    raise click.exceptions.Exit(status or int(bool(run.errors)))


for _option in command.params:
    if isinstance(_option, click.Option):
        _option.hidden = _option.name in ("defects", "pool")
        _option.help = _OWN_HELP.get(_option.name or "", _option.help)
