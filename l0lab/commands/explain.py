"""`l0sim explain`."""

import click

from l0lab.commands.help import Command
from l0lab.commands.options import json_option
from l0lab.commands.reporting import conclude
from l0lab.replay.lines import LogLines
from l0lab.reports.files import check_outputs
from l0lab.symptoms.explanation import Explanation

_MAX_MIB = 64


@click.command(
    "explain",
    cls=Command,
    examples=[
        "l0sim explain crash.txt",
        "gdb -batch -ex run -ex bt ./app 2>&1 | l0sim explain -",
    ],
)
@click.argument("path", metavar="FILE")
@json_option
def command(path: str, json_path: str | None) -> None:
    """Say what a pasted text shows, and which entries of the catalogue fit it.

    FILE may hold an abort; a backtrace from gdb, lldb, Valgrind, a sanitizer, glibc, LLVM or Visual
    Studio; a UR_L0_LEAKS_DEBUG table; UR_L0_DEBUG output; an error code; or a whole report with
    several. Variables, versions and the names of libraries in it rule entries in or out. Prose is
    not read. It may be gzipped, or - for standard input, and has at most 64 MiB.

    The exit status is 0 whether or not an entry fits. The JSON report has `shows`, up to five
    `candidates` (`entry`, `why` and the keys of a known bug) and `next`.
    """
    check_outputs({"--json": json_path}, [path])
    lines = LogLines(path)
    explanation = Explanation.of(lines.whole_text(_MAX_MIB), lines.path)
    conclude(explanation.render(), explanation.as_data(), json_path, 0)
