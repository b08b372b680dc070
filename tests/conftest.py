import os
import signal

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
