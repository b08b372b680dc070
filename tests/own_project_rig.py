"""A user's own bug: its defect, its entry and its regression tests, in a folder of their own."""

import re
import subprocess
import sys

from page_rig import blocks

TEST, BUG, ENTRY = blocks("docs/guides/regression-tests.md", "python")
"""All three are the manual's own."""


def outcomes(folder, text, *options):
    """Return how each test of `text` ends, by what its id has in brackets."""
    (folder / "test_own.py").write_text(text)
    command = sys.executable, "-m", "pytest", "-rA", "-p", "no:cacheprovider", *options
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    ends = re.findall(r"^(PASSED|FAILED|ERROR) test_own.py::\w+\[(.*?)\]", run.stdout, re.MULTILINE)
    return {label: outcome for outcome, label in ends}
