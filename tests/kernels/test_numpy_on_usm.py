"""numpy's accesses are the program's own, at its Python lines."""

from pathlib import Path

import pytest
from sycl_rig import python_with_dpnp

SCRIPT = Path(__file__).with_name("numpy_on_usm.py")


@pytest.mark.dpctl
def test_only_the_lines_that_race_are_errors(execute):
    lines = SCRIPT.read_text().splitlines()
    racing = [number for number, line in enumerate(lines, 1) if line.endswith("# races")]
    wrong, right = execute(python_with_dpnp(), SCRIPT), execute(python_with_dpnp(), SCRIPT, "right")
    errors = [each for each in wrong.report["findings"] if each["severity"] == "error"]
    assert [(each["rule"], each["source"]["line"]) for each in errors] == [
        ("ZE-MEM-RACE", line) for line in racing
    ]
    assert right.status == 0, right.err
    assert not [each for each in right.report["not_checked"] if each.startswith("the program's")]
