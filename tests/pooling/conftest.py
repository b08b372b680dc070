import shutil
import sys

import pytest
from cli_rig import ROOT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A user's project, with strategies and workloads in it."""
    shutil.copytree(ROOT / "tests/data/pooling", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]
