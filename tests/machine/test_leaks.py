"""Driver objects that are left are one finding for each root."""

import pytest
from finding_rig import each_twin, tells
from ze_rig import ADD, SIZE, Rig

from l0sim import Call, Holdings


@pytest.fixture
def rig():
    return Rig()


def roots(rig):
    rig.machine.finish()
    return [(found.objects[0], found.count) for found in rig.findings]


@each_twin
def test_events_keep_their_pool_and_context(rig, right):
    events = rig.events(2)
    if right:
        for event in events:
            rig.ze.event_destroy(event)
        rig.ze.event_pool_destroy(events[0].pool)
        rig.ze.context_destroy(rig.context)
    rig.machine.finish()
    tells(
        rig.machine,
        """
        error ZE-LEAK x2, blame program, about ze_event[0], event_pool[0]
        ze_event[0], made by zeEventCreate(event_pool[0]), was never destroyed
        They keep alive: event_pool[0], ze_context[0].
        """,
        unless=right,
    )


def test_a_kernel_keeps_its_own_module_and_not_another(rig):
    modules = [rig.ze.module_create(rig.context, rig.device, [ADD]) for _ in range(2)]
    rig.ze.kernel_create(modules[1], ADD.name)
    assert roots(rig) == [("module[0]", 1), ("ze_kernel[0]", 1)]
    assert rig.findings[1].details == ("It keeps alive: module[1], ze_context[0].",)


def test_each_line_is_a_leak_of_its_own(rig):
    for _ in range(3):
        rig.ze.mem_alloc_host(rig.context, SIZE)
    rig.ze.mem_alloc_host(rig.context, SIZE)
    assert roots(rig) == [("host[0]", 3), ("host[3]", 1)]


def test_all_in_a_context_that_an_adapter_keeps_is_one_leak(rig):
    rig.ze.context_destroy(rig.context)
    rig.act_as_an_adapter(Holdings())
    rig.context = rig.ze.context_create()
    rig.events(3), rig.immediate()
    assert roots(rig) == [("ze_context[1]", 1)]
    first, *_, last = rig.findings[0].details
    assert first == "Left with it: event_pool[0], list[0], 3 events."
    assert "cannot be told" in last


def test_what_an_adapter_leaves_of_each_queue_is_one_leak(rig):
    rig.act_as_an_adapter(Holdings())
    for line, queue in enumerate(["queue[0]", "queue[1]"]):
        rig.host.current_thread.call = Call("urEnqueueUSMFill", queue, ("app.py", line))
        rig.immediate(), rig.counter(), rig.regular()
    rig.ze.mem_alloc_host(rig.context, SIZE)
    assert roots(rig) == [("list[0]", 1), ("list[2]", 1), ("host[0]", 1)]
    assert rig.findings[1].details[0] == "Left with it: list[3], ze_event[1]."
