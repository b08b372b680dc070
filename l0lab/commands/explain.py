"""`l0sim explain`."""

import click

from l0lab.commands.options import json_option
from l0lab.commands.reporting import conclude
from l0lab.replay.lines import LogLines
from l0lab.reports.files import check_outputs
from l0lab.symptoms.explanation import Explanation

_MAX_MIB = 64


@click.command("explain")
@click.argument("path", metavar="FILE")
@json_option
def command(path: str, json_path: str | None) -> None:
    """Say what a pasted text shows, and which entries of the catalogue fit it.

    FILE may hold an abort, a backtrace, a UR_L0_LEAKS_DEBUG table, UR_L0_DEBUG output, an error
    code, or a whole report with several. It may be gzipped, or - for standard input.
    """
    check_outputs({"--json": json_path}, [path])
    lines = LogLines(path)
    explanation = Explanation.of(lines.whole_text(_MAX_MIB), lines.path)
    conclude(explanation.render(), explanation.as_data(), json_path, 0)
