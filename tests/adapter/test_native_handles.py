"""Native events and queues. Every backend passes the same tests."""

import pytest
from ur_rig import BATCHED, SIZE, clean, each_kind, refused

from adapter import CommandType, EventInfo, NativeProperties
from l0sim import CommandQueueFlag

each_ownership = pytest.mark.parametrize(
    "properties", [None, NativeProperties(owned=False), NativeProperties(owned=True)], ids=str
)


@pytest.fixture(params=["v1", "v2", "offload"])
def sim(request):
    with clean(request.param) as sim:
        sim.ze_context = sim.ur.context_get_native_handle(sim.context)
        sim.ze_device = sim.ur.device_get_native_handle(sim.device)
        yield sim


@each_kind
def test_the_driver_can_wait_for_a_native_event(sim, kind):
    queue, memory = sim.queue(kind), sim.usm("host", SIZE)
    sim.fill(queue, sim.usm("device", SIZE))
    event = sim.fill(queue, memory, event=True)
    sim.ze.event_host_synchronize(sim.ur.event_get_native_handle(event))
    assert sim.holds(memory, 7)
    sim.release(event)


def test_an_event_survives_the_round_trip(sim):
    ur, memory = sim.ur, sim.usm("host", SIZE)
    event = sim.fill(sim.queue(), memory, event=True)
    native = ur.event_get_native_handle(event)
    imported = ur.event_create_with_native_handle(native, sim.context)
    assert ur.event_get_native_handle(imported) is native
    assert ur.event_get_info(imported, EventInfo.COMMAND_TYPE) is CommandType.NATIVE_EVENT
    assert ur.event_get_info(imported, EventInfo.COMMAND_QUEUE) is None
    assert ur.event_get_info(imported, EventInfo.CONTEXT) is sim.context
    sim.settle(imported)
    assert sim.holds(memory, 7)
    sim.release(event)


@each_kind
@each_ownership
def test_an_imported_event_holds_work_back_and_is_destroyed_only_if_owned(sim, kind, properties):
    pool = sim.ze.event_pool_create(sim.ze_context, 1)
    native, queue, memory = sim.ze.event_create(pool, 0), sim.queue(kind), sim.usm("host", SIZE)
    gate = sim.ur.event_create_with_native_handle(native, sim.context, properties)
    filled = sim.fill(queue, memory, wait=[gate], event=True)
    sim.ur.queue_flush(queue)
    assert not any(sim.is_complete(event) for event in [gate, filled] * 20)
    sim.release(gate)
    sim.ze.event_host_signal(native)
    sim.settle(filled)
    sim.ur.queue_finish(queue)
    assert sim.holds(memory, 7)
    owned = bool(properties and properties.owned)
    assert sim.arguments("zeEventDestroy").count((native,)) == owned
    if not owned:
        sim.ze.event_destroy(native)
    sim.ze.event_pool_destroy(pool)


@each_ownership
def test_a_null_native_event_is_a_new_signalled_one(sim, properties):
    create = sim.ur.event_create_with_native_handle
    events = [create(None, sim.context, properties) for _ in range(200)]
    assert all(map(sim.is_complete, events))
    sim.settle(*events)


@each_ownership
def test_an_imported_queue_uses_the_list_and_destroys_it_only_if_owned(sim, properties):
    ze, memory = sim.ze, sim.usm("host", SIZE)
    native = ze.command_list_create_immediate(
        sim.ze_context, sim.ze_device, 0, 0, CommandQueueFlag.IN_ORDER
    )
    queue = sim.ur.queue_create_with_native_handle(native, sim.context, sim.device, properties)
    assert sim.ur.queue_get_native_handle(queue) is native
    ze.command_list_append_memory_fill(native, source := sim.usm("device", SIZE), b"\7", SIZE)
    sim.copy(queue, memory, source)
    sim.ur.queue_release(queue)
    assert sim.holds(memory, 7)
    owned = bool(properties and properties.owned)
    assert sim.arguments("zeCommandListDestroy").count((native,)) == owned
    if not owned:
        ze.command_list_destroy(native)


def test_a_queues_native_list_carries_its_commands(sim):
    queue, memory = sim.queue(), sim.usm("host", SIZE)
    sim.fill(queue, memory)
    sim.ze.command_list_host_synchronize(sim.ur.queue_get_native_handle(queue))
    assert sim.holds(memory, 7)


def test_a_null_or_regular_list_is_no_queue(sim):
    with refused("INVALID_NULL_HANDLE"):
        sim.ur.queue_create_with_native_handle(None, sim.context, sim.device)
    regular = sim.ze.command_list_create(sim.ze_context, sim.ze_device)
    with refused("INVALID_VALUE" if sim.ur.adapter == "v1" else "UNSUPPORTED_FEATURE"):
        sim.ur.queue_create_with_native_handle(regular, sim.context, sim.device)
    sim.ze.command_list_destroy(regular)


def test_v1_imports_a_command_queue():
    with clean("v1") as sim:
        native, memory = sim.ur.queue_get_native_handle(sim.queue(BATCHED)), sim.usm("host", SIZE)
        queue = sim.ur.queue_create_with_native_handle(native, sim.context, sim.device)
        sim.fill(queue, memory)
        sim.ur.queue_release(queue)
        assert sim.holds(memory, 7)
        assert [args[0] for args in sim.arguments("zeCommandQueueExecuteCommandLists")] == [native]
