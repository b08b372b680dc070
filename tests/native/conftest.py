import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from l0sim import Machine
from l0sim.native import NativeDriver


@pytest.fixture
def attach():
    """Returns a function that makes a machine, and attaches it to this process."""
    made = []

    def attach(*options, **keywords):
        machine = Machine(*options, **keywords)
        made.append((machine, NativeDriver(machine)))
        return made[-1]

    yield attach
    for machine, driver in made:
        driver.close()
        machine.scheduler.stop()


@pytest.fixture
def execute(tmp_path):
    """Returns a function that runs `l0sim exec` with the given words, and gives what came of it."""

    def execute(*words, **options):
        path = tmp_path / "report.json"
        command = [sys.executable, "-m", "l0lab", "exec", "--json", path, *words]
        run = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
        assert "Traceback" not in run.stderr
        report = json.loads(path.read_text()) if run.returncode != 2 else {"findings": []}
        return SimpleNamespace(
            status=run.returncode,
            out=run.stdout,
            err=run.stderr,
            report=report,
            rules=[finding["rule"] for finding in report["findings"]],
        )

    return execute
