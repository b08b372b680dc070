"""`l0sim exec`."""

from contextlib import nullcontext

import click

from l0lab.commands.guards import files_of_command, guard_outputs
from l0lab.commands.help import Command
from l0lab.commands.options import (
    baseline_option,
    kernel_options,
    require_a_time,
    run_options,
    verdict_option,
)
from l0lab.commands.outputs import Outputs, output_options
from l0lab.commands.reporting import conclude, digest_of, lack_of_a_verdict, status_of
from l0lab.native.execution import execute
from l0lab.native.saved_log import SavedLog
from l0lab.reports.text import render_run
from l0lab.running.again import again
from l0lab.running.setup import Setup
from l0sim.native import GRACE_S

_OWN_HELP = {
    "adapter": "intel:RELEASE or the path of a build, with :v1 or :v2 if you like. It goes on the "
    "program's library path. A SYCL runtime works only with its own release, so give it none.",
    "env": "Set a variable, on top of those that the program inherits. Repeatable.",
}


@click.command(
    "exec",
    cls=Command,
    context_settings={"allow_interspersed_args": False},
    examples=[
        "l0sim exec -- ./app",
        "l0sim exec --device bmg -- venv/bin/python app.py        # dpnp, on an Arc B580",
        "l0sim exec --require-verdict --junit out.xml -- ./tests  # in CI",
    ],
)
@click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True)
@run_options
@baseline_option
@kernel_options
@click.option(
    "--log",
    metavar="FILE",
    help="Save the program's UR calls, for replay and explore. With them, exec can also confirm "
    "which known bug an error is.",
)
@click.option(
    "--loader",
    metavar="PATH",
    help="Run behind this real libze_loader.so.1, so that Intel's validation layer can be "
    "switched on. Intel's adapters do not load on 1.9.9 or older.",
)
@click.option(
    "--grace",
    metavar="SECONDS",
    type=click.FloatRange(0, 86_400),
    callback=require_a_time,
    default=GRACE_S,
    show_default=True,
    help="How long other threads get to end a wait that nothing else can, unless they compute.",
)
@verdict_option
@output_options
def command(
    words: tuple[str, ...],
    setup: Setup,
    log: str | None,
    loader: str | None,
    grace: float,
    require_verdict: bool,
    outputs: Outputs,
) -> None:
    """Run an unmodified SYCL, dpnp, UR or Level Zero program on the simulated device.

    The program inherits the environment and the three streams. The report goes to standard error,
    also after a crash, a hang or Ctrl-C. With a report on standard output, the program's own goes
    to standard error.

    The exit status is the program's own (128 plus a signal's number), unless that is 0. The JSON
    report has it as `status`.
    """
    if log == "-":
        raise click.BadParameter(
            "standard output is the program's; give a file", param_hint="--log"
        )
    guard_outputs(setup, {**outputs.by_option, "--log": log}, [loader, *files_of_command(words)])
    # A report on standard output must be all that is there.
    stdout = 2 if outputs.take_stdout else None
    with nullcontext() if log is None else SavedLog(log) as saved:
        execution = execute(words, setup, loader=loader, grace_s=grace, stdout=stdout, log=saved)
    run, status = execution.run, execution.status
    if saved:
        run.unwritten += filter(None, [saved.problem])
    if run.errors:
        # The catalogue takes a while to load.
        from l0lab.naming.sources import name_in_execution

        name_in_execution(execution, setup, log if saved and not saved.problem else None)
    options = [] if loader is None else ["--loader", loader]
    options += [] if grace == GRACE_S else ["--grace", f"{grace:g}"]
    line = again(["exec", *options], setup, words)
    failure = f"The program exited with status {status}." * bool(status)
    failure = failure or lack_of_a_verdict(run, require_verdict)
    conclude(
        render_run(run, line),
        {**run.as_data(), "status": status},
        outputs.json,
        status or status_of(run, require_verdict),
        files=outputs.render(lambda: digest_of(run, "exec", words[0], line, failure)),
        unwritten=run.unwritten,
        to_stderr=True,
    )


for _option in command.params:
    if isinstance(_option, click.Option):
        _option.hidden = _option.name in ("defects", "pool")
        _option.help = _OWN_HELP.get(_option.name or "", _option.help)
