"""The command line, in this process or in one of its own."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from l0lab.cli import main

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/blocking_copy.py"
BLOCKING = "blocking-copy-left-in-batch"
PROGRAM = str(Path(sys.executable).with_name("l0sim"))


def l0sim(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def report(*words):
    result = l0sim(*words, "--json", "-")
    data = json.loads(result.stdout)
    assert data["format"] == 1
    return result.exit_code, data


def rules_in(data):
    return [finding["rule"] for finding in data["findings"]]


def shell(line, **options):
    """Run a line of bash, in which `l0sim` is the installed command."""
    script = f'l0sim() {{ {shlex.quote(PROGRAM)} "$@"; }}; {line}'
    run = subprocess.run(
        ["bash", "-c", script], capture_output=True, errors="replace", timeout=300, **options
    )
    assert "Traceback" not in run.stderr
    assert "Exception ignored" not in run.stderr
    return run
