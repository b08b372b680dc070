import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from adapter.common.settings import ADAPTER_PREFIXES, effective_variables

# The command line takes these from the shell.
for name in list(os.environ):
    if name in effective_variables() or name.startswith(ADAPTER_PREFIXES):
        del os.environ[name]

# A shell's background job ignores Ctrl-C, and would pass that on to the commands that tests stop.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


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
