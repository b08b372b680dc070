"""The cure of a race is in the terms of the interface that the program uses."""

import pytest
from layer_rig import Frames, Layer, dpctl, sycl, ur
from ze_rig import MAIN_COPY

from l0sim import Call, Location
from l0sim.checks.cures import Interface, is_in_a_host_task, is_of_sycl
from l0sim.device.memory import Access


@pytest.fixture
def rig():
    return Layer()


@pytest.mark.parametrize(
    ("function", "where", "interface", "of_sycl", "in_a_task"),
    [
        ("zeInit", ur(1), Interface.LEVEL_ZERO, False, False),
        ("zeInit", Frames(Location("app.py", 1)), Interface.LEVEL_ZERO, False, False),
        ("urQueueFinish", ur(1), Interface.UR, False, False),
        ("urQueueFinish", Frames(Location("app.py", 1)), Interface.UR, False, False),
        ("urQueueFinish", sycl(1), Interface.SYCL, True, False),
        ("urQueueFinish", Frames(None, "sycl"), Interface.SYCL, True, False),
        ("urQueueFinish", dpctl(1), Interface.DPCTL, True, False),
        ("load", sycl(1), Interface.SYCL, True, True),
        ("load", dpctl(1), Interface.DPCTL, True, False),
    ],
)
def test_the_stack_tells_the_interface_and_else_the_function_does(
    function, where, interface, of_sycl, in_a_task
):
    call = Call(function, None, where)
    assert Interface.of(call) is interface
    assert (is_of_sycl(call), is_in_a_host_task(call)) == (of_sycl, in_a_task)


BETWEEN_COMMANDS = {
    ur: "Missing: the event of app.c:2 in the wait list at app.c:3, a wait for it before then, or "
    "one in-order queue for both.",
    sycl: "Missing: the event of app.cpp:2 in depends_on at app.cpp:3, wait() on it before then, "
    "or one in-order queue for both.",
    dpctl: "Missing: wait() on the event of app.py:2, or on its queue, before app.py:3; that event "
    "among the dependencies there (dEvents, depends); or one in-order queue for both.",
}
BEFORE_THE_HOST = {
    ur: "Missing: urEventWait on the event of app.c:2, or urQueueFinish on its queue.",
    sycl: "Missing: wait() on the event of app.cpp:2, or on its queue, before main.c:3.",
    dpctl: "Missing: wait() on the event of app.py:2, or on its queue, before main.c:3.",
}


@pytest.mark.parametrize("place", BETWEEN_COMMANDS)
def test_two_commands(rig, place):
    data = rig.buffer()
    for line in (2, 3):
        rig.ask(place(line))
        rig.fill(rig.immediate(), data)
    assert rig.race().details[-1] == BETWEEN_COMMANDS[place]


@pytest.mark.parametrize("place", BEFORE_THE_HOST)
def test_a_command_and_the_host(rig, place):
    data = rig.buffer()
    rig.ask(place(2))
    rig.fill(rig.immediate(), data)
    rig.host.touch(Call("load", None, ("main.c", 3)), [Access(data, 4, False)])
    assert rig.race().details[-1] == BEFORE_THE_HOST[place]


@pytest.mark.parametrize("own", [0, 1])
def test_a_command_of_the_programs_own_beside_sycl_is_ordered_through_the_driver(rig, own):
    data, commands = rig.buffer(), rig.immediate()
    for turn in (0, 1):
        rig.at(*(ur(2), "zeCommandListAppendMemoryFill") if turn == own else (sycl(3),))
        rig.fill(commands, data)
    assert rig.race().details[-1] == (
        "They may overlap on their list or queue. Missing: a barrier between them, or an event "
        "that the first signals and list[0] waits for."
    )


@pytest.mark.parametrize(
    ("place", "lines", "cure"),
    [
        (ur, (5, 5), "a sync point between them"),
        (ur, (6, 5), "a sync point from app.c:6 to app.c:5"),
        (sycl, (5, 5), "an edge of the graph between them"),
        (sycl, (5, 6), "an edge of the graph from app.cpp:5 to app.cpp:6"),
    ],
)
def test_two_commands_of_one_recording(rig, place, lines, cure):
    data, recorded = rig.buffer(), rig.regular()
    for line in lines:
        rig.at(place(line), "urCommandBufferAppendUSMFillExp")
        rig.fill(recorded, data)
    rig.run_recorded(recorded, place(9))
    assert rig.race().details[-1] == f"Missing: {cure}."


def test_two_recordings_are_ordered_where_they_run(rig):
    data = rig.buffer()
    for line in (2, 3):
        rig.at(ur(1), "urCommandBufferAppendUSMFillExp")
        rig.fill(recorded := rig.regular(), data)
        rig.run_recorded(recorded, ur(line))
    assert rig.race().details[-1] == BETWEEN_COMMANDS[ur]


def test_an_order_that_the_adapter_lost_is_told_in_the_drivers_terms(rig):
    data = rig.buffer()
    first = rig.ask(sycl(2))
    rig.fill(rig.immediate(), data, signal=rig.event())
    rig.ask(sycl(3), after=[first])
    rig.copy(rig.immediate(MAIN_COPY), rig.buffer(), data)
    race = rig.race()
    assert race.blame == "adapter"
    assert race.details[-2:] == (
        "It was asked for.",
        "They run apart, on device[0].compute[0] and device[0].main_copy[0]. The driver was not "
        "given: a wait in list[1] for ze_event[0], which the first signals.",
    )


def test_so_is_a_wait_that_it_lost(rig):
    data = rig.buffer()
    first = rig.ask(sycl(2))
    rig.fill(rig.immediate(), data, signal=rig.event())
    rig.tell(first)
    rig.host.read(data, 4)
    race = rig.race()
    assert race.blame == "adapter"
    assert race.details[-2:] == (
        "It was asked for.",
        "The driver was not given: a host wait for ze_event[0].",
    )
