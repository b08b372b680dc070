"""The examples of `l0sim rules` that are in C, built and run by their printed commands."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from example_rig import cases


@pytest.mark.parametrize("example", cases("c"))
def test_it_does_what_it_says(example, here):
    example.write(here)
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(" && ".join(example.commands[:-1]), shell=True, env=variables, check=True)
    example.check()
