"""All that a leak of an adapter's tells, and which objects are one leak."""

import pytest
from finding_rig import tells
from layer_rig import Frames
from ze_rig import SIZE, Rig

from l0sim import LogLine


@pytest.fixture
def rig():
    return Rig()


def roots(rig, **options):
    rig.machine.finish(**options)
    return [(found.objects[0], found.count) for found in rig.findings]


def test_what_is_left_with_a_context_is_told_by_the_line_that_made_it(rig):
    rig.ze.context_destroy(rig.context)
    rig.under("urContextCreate", 1)
    rig.context = rig.ze.context_create()
    rig.under("urQueueCreate", 2)
    rig.immediate(), rig.immediate()
    rig.under("urEnqueueUSMFill", 3)
    rig.pool(), rig.pool(), rig.pool()
    rig.machine.finish()
    tells(
        rig.machine,
        """
        error ZE-LEAK, blame unknown, about ze_context[1]
        ze_context[1], made by urContextCreate(), was never destroyed
        Left with it: list[0], list[1], 3 event pools.
        [made]   list[0], list[1]: made by urQueueCreate() at app.py:2
        [made]   3 event pools: made by urEnqueueUSMFill() at app.py:3
        Which reference of the adapter's was never given back cannot be told from outside.
        """,
    )


def test_only_the_first_eight_of_those_lines_are_told(rig):
    rig.ze.context_destroy(rig.context)
    rig.under("urContextCreate", 1)
    rig.context = rig.ze.context_create()
    for line in range(10, 19):
        rig.under("urQueueCreate", line)
        rig.immediate()
    assert roots(rig) == [("ze_context[1]", 1)]
    assert [side.call.location.line for side in rig.findings[0].sides] == list(range(10, 18))


def test_queues_from_one_line_are_one_leak_with_their_fences_and_what_those_keep(rig):
    for queue in ("queue[0]", "queue[1]"):
        rig.under("urQueueCreate", 2, queue)
        made = rig.queue()
        rig.under("urQueueFlush", 3)
        rig.ze.fence_create(made)
    rig.machine.finish()
    tells(
        rig.machine,
        """
        error ZE-LEAK x2, blame unknown, about ze_queue[0]
        ze_queue[0], made by urQueueCreate(queue[0]), was never destroyed
        Left with them: fence[0], fence[1].
        [made]   fence[0], fence[1]: made by urQueueFlush() at app.py:3
        Which reference of the adapter's was never given back cannot be told from outside.
        They keep alive: ze_context[0].
        """,
    )


def test_lists_that_were_made_for_no_queue_are_not_grouped(rig):
    for line in (1, 2):
        rig.under("urCommandBufferCreateExp", line)
        rig.regular()
    assert roots(rig) == [("list[0]", 1), ("list[1]", 1)]


def test_in_a_log_each_function_is_a_leak_as_each_line_is_a_new_one(rig):
    for line, function in enumerate(["urUSMHostAlloc", "urUSMHostAlloc", "urMemBufferCreate"]):
        rig.under(function, LogLine("app.log", line))
        rig.ze.mem_alloc_host(rig.context, SIZE)
    assert roots(rig) == [("host[0]", 2), ("host[2]", 1)]


def test_a_leak_and_its_company_carry_the_native_code_that_made_them(rig):
    rig.under("urQueueCreate", 1, "queue[0]")
    left = rig.immediate(), rig.counter()
    for handle in left:
        handle.made_within = Frames(None)
    assert roots(rig) == [("list[0]", 1)]
    [leak] = rig.findings
    assert [leak.within, leak.sides[0].within] == [handle.made_within for handle in left]


@pytest.mark.parametrize(
    ("spared", "left"),
    [
        ("nothing", ["ze_context[1]", "host[0]"]),
        ("the context", ["host[0]"]),
        ("the memory", ["ze_context[1]"]),
        ("by a judge", ["ze_context[1]"]),
    ],
)
def test_what_a_layer_above_has_reported_or_turns_down_is_left_out(rig, spared, left):
    own_context = rig.context
    calls = {"the context": rig.under("urContextCreate", 1)}
    rig.context = rig.ze.context_create()
    rig.under("urQueueCreate", 2)
    rig.immediate()
    calls["the memory"] = rig.under("urUSMHostAlloc", 3)
    rig.ze.mem_alloc_host(own_context, SIZE)
    unjudged = [own_context.origin] + [calls["the memory"]] * (spared == "by a judge")
    told = [calls[spared]] if spared in calls else []
    found = roots(rig, kept_contexts=told, judges=lambda call: call not in unjudged)
    assert [name for name, _ in found] == left
    assert not any("alive" in line for leak in rig.findings for line in leak.details)
