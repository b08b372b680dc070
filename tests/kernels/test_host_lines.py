"""The accesses of numpy, and of what Intel's compiler links in, are at the program's own lines."""

from pathlib import Path

import pytest
from sycl_rig import compiled, python_with_dpnp


@pytest.mark.parametrize(
    "name", ["copied_out.cpp", pytest.param("numpy_on_usm.py", marks=pytest.mark.dpctl)]
)
def test_only_the_lines_that_race_are_errors(execute, name):
    source = Path(__file__).with_name(name)
    command = (python_with_dpnp(), source) if source.suffix == ".py" else (compiled(source),)
    lines = enumerate(source.read_text().splitlines(), 1)
    racing = [("ZE-MEM-RACE", number) for number, line in lines if line.endswith(" races")]
    wrong, right = execute(*command), execute(*command, "right")
    errors = [each for each in wrong.report["findings"] if each["severity"] == "error"]
    assert sorted((each["rule"], each["source"]["line"]) for each in errors) == racing
    assert right.status == 0, right.err
    assert not [each for each in right.report["not_checked"] if each.startswith("the program's")]
