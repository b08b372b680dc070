"""Each value of --skip-check lets its own kind of hazard pass, and the report owns up to that."""

from pathlib import Path

import pytest
from sycl_rig import compiled

FOLDER = Path(__file__).parent / "hazards"


@pytest.mark.parametrize(
    ("kind", "file", "story", "rule", "omission"),
    [
        ("kernels", "device_races", "interleaved_strides", "ZE-MEM-RACE", "compiled kernels read"),
        ("host", "host_races", "result_read_before_the_wait", "ZE-MEM-RACE", "itself reads"),
        ("blocks", "misused_blocks", "copy_is_too_long", "USM-OUT-OF-BOUNDS", "ends and the frees"),
        ("unwritten", "misused_blocks", "input_never_set", "USM-UNWRITTEN", "nothing has written"),
    ],
)
def test_a_kind_is_skipped(execute, kind, file, story, rule, omission):
    for skips in (False, True):
        run = execute(*[f"--skip-check={kind}"] * skips, compiled(FOLDER / f"{file}.cpp"), story)
        assert (rule in run.rules) != skips
        assert any(omission in each for each in run.report["not_checked"]) == skips
