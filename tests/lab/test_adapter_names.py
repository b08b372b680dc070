"""Whether an adapter is v1 or v2, by its name."""

import pytest

from l0lab.running.adapter_names import plain_adapter, python_adapter


@pytest.mark.parametrize(
    ("name", "plain", "python"),
    [
        (None, None, None),
        ("v2", "v2", "v2"),
        ("offload", "offload", "offload"),
        ("v1@2025.0.3", "v1", "v1"),
        ("intel:2026.2.1", None, None),
        ("intel:2026.2.1:v2", "v2", None),
        ("./builds/v2", None, None),
        ("v2@home/build:v1", "v1", None),
    ],
)
def test_only_the_part_of_a_name_that_chooses_counts(name, plain, python):
    assert (plain_adapter(name), python_adapter(name)) == (plain, python)
