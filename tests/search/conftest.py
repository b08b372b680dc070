import json

import pytest
from click.testing import CliRunner

from l0lab.cli import main


@pytest.fixture
def l0sim(tmp_path, monkeypatch):
    """Run the command in an empty folder. Return its exit status and its JSON report."""
    monkeypatch.chdir(tmp_path)

    def l0sim(command, *words):
        result = CliRunner().invoke(
            main, [command, "--json", "-", *map(str, words)], catch_exceptions=False
        )
        return result.exit_code, json.loads(result.stdout) if result.stdout else result.stderr

    return l0sim
