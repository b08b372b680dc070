"""A handle that is left says what it keeps alive, and which of its references that is."""

import inspect

import pytest
from finding_rig import each_twin
from ur_rig import ADD_ONE, SIZE, Rig, each_adapter, refused


@pytest.fixture
def rig():
    return Rig("v1")


def leaks(rig, under_sycl=None):
    rig.finish() if under_sycl is None else rig.ur.finish(under_sycl)
    return list(rig.machine.findings)


def marker(rig):
    return rig.ur.enqueue_events_wait(rig.queue(), event=True)


def suspects(finding):
    """Return the comment on each line that is said to have taken a reference."""
    source = inspect.getsource(inspect.getmodule(suspects)).splitlines()
    takers = (side.call.location for side in finding.sides if side.role != "released")
    return [source[place.line - 1].partition("# ")[2] or "made" for place in takers]


def kernel_of(rig):
    program = rig.ur.program_create_with_il(rig.context, [ADD_ONE])
    rig.ur.program_build(rig.context, program)
    return program, rig.ur.kernel_create(program, ADD_ONE.name)


def test_an_event_keeps_its_queue_and_context(rig):
    rig.ur.event_wait([rig.fill(rig.queue(), rig.usm("shared", SIZE), event=True)])
    (found,) = leaks(rig)
    assert found.details[0] == "It keeps alive: queue[0], context[0]."
    assert "list[1]" in found.details[1]


@each_adapter
def test_a_kernel_keeps_its_program(adapter):
    rig = Rig(adapter)
    rig.ur.program_release(kernel_of(rig)[0])
    (found,) = leaks(rig)
    assert (found.objects[0], found.details[0][:26]) == ("kernel[0]", "It keeps alive: program[0]")


@each_adapter
def test_a_queue_keeps_its_lists_and_driver_events(adapter):
    rig = Rig(adapter)
    queue = rig.ur.queue_create(rig.context, rig.device)
    rig.round(queue, rig.usm("shared", SIZE))
    (found,) = leaks(rig)
    assert found.objects[0] == "queue[0]"
    assert all(word in found.details[-1] for word in ("ze_context[0]", "list", "event"))


def test_references_that_the_program_owes_are_each_a_leak(rig):
    kernel_of(rig)
    assert [found.objects[0] for found in leaks(rig)] == ["program[0]", "kernel[0]"]


@each_twin
def test_under_sycl_a_failed_command_keeps_its_buffers(rig, right):
    ur, queue, (_, kernel) = rig.ur, rig.queue(), kernel_of(rig)
    first, second, _ = (ur.mem_buffer_create(rig.context, SIZE) for _ in "abc")
    with refused("INVALID_WORK_GROUP_SIZE"):
        ur.enqueue_kernel_launch_with_args_exp(queue, kernel, [3], [first, second], local_size=[2])
    if right:
        ur.mem_release(first), ur.mem_release(second)
    found = [(f.objects[0], f.blame) for f in leaks(rig, True) if f.rule == "UR-LEAK"]
    assert found == [("buffer[0]", "runtime")] * (not right) + [("buffer[2]", "program")]


def test_a_retain_in_a_function_that_releases_nothing_is_named(rig):
    def borrow(event):
        rig.ur.event_retain(event)  # borrowed
        rig.ur.event_release(event)

    def remember(event):
        rig.ur.event_retain(event)  # remembered

    def story():
        event = rig.ur.enqueue_events_wait(rig.queue(), event=True)
        borrow(event), remember(event), borrow(event)
        rig.ur.event_release(event)

    story()
    (found,) = leaks(rig)
    assert found.details[0].startswith("Of 4 references to event[0], 1 was never released.")
    assert suspects(found) == ["remembered"]


def test_lines_that_ran_equally_often_are_not_suspected(rig):
    event = marker(rig)
    for _ in range(50):
        rig.ur.event_retain(event)  # looped
        rig.ur.event_release(event)
    rig.ur.event_retain(event)  # once
    rig.ur.event_retain(event)  # again
    rig.ur.event_release(event)
    (found,) = leaks(rig)
    assert "cannot be told" in found.details[0]
    assert suspects(found) == ["made", "once", "again"]


def test_a_retain_that_no_release_follows_is_certain(rig):
    event = marker(rig)
    rig.ur.event_retain(event)  # early
    rig.ur.event_release(event)
    rig.ur.event_retain(event)  # late
    (found,) = leaks(rig)
    assert suspects(found)[-1] == "late"
    assert "No release followed these, so they are left:" in found.details


def test_with_no_release_all_references_are_left(rig):
    rig.ur.event_retain(marker(rig))  # kept
    (found,) = leaks(rig)
    assert found.details[0] == "Of 2 references to event[0], 2 were never released:"
    assert suspects(found) == ["made", "kept"]
