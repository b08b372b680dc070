"""Virtual memory, IPC and free memory, in a program in C."""

import pytest
from c_rig import built


@pytest.mark.parametrize(
    ("story", "rule", "output"),
    [
        ("overlap", "ZE-VIRTUAL-OVERLAP", "v"),
        ("outside", "ZE-VIRTUAL-RANGE", "v"),
        ("read-only", "ZE-MEM-ACCESS", "v"),
        ("unmapped", "ZE-MEM-ACCESS", "v"),
        ("in-use", "ZE-MEM-FREE-IN-USE", "v"),
        ("ipc", "ZE-IPC-HANDLE", "pc"),
    ],
)
def test_a_mistake_and_its_correct_twin(execute, story, rule, output):
    assert execute(built("memory_stories.c"), story).rules[:1] == [rule]
    right = execute(built("memory_stories.c"), story, "right")
    assert (right.status, right.rules, right.out) == (0, [], output)


def test_free_memory_follows_allocations(execute):
    run = execute(built("memory_stories.c"), "free-memory")
    assert (run.rules, run.out) == ([], "16 pages")
