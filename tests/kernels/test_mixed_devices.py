"""A SYCL program on different cards, and with a variable that its UR misreads."""

from pathlib import Path

import pytest
from sycl_rig import adapter_option, compiled

SOURCE = Path(__file__).parent / "programs/platforms.cpp"


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_each_family_is_a_platform_and_a_buffer_crosses_them(execute, adapter):
    run = execute("--device=lnl,bmg:2", adapter_option(adapter), compiled(SOURCE))
    assert run.out.splitlines() == [
        "2 in its platform, discrete: 63",
        "2 in its platform, discrete: 126",
        "1 in its platform, integrated: 189",
        "189",
    ]
    assert (run.status, run.report["verdict"]) == (0, "clean"), run.err


@pytest.mark.parametrize(
    ("name", "errors"),
    [("UR_L0_USE_DRIVER_INORDER_LISTS", []), ("UR_L0_SINGLE_THREAD_MODE", ["PROGRAM-CRASHED"])],
)
def test_a_word_in_the_shell_draws_a_warning(execute, monkeypatch, name, errors):
    program = compiled(SOURCE)
    monkeypatch.setenv(name, "true")
    run = execute(program)
    assert run.rules == [*errors, "SETUP-VARIABLE-MISREAD"]
    assert f"Write {name}=1." in run.err
