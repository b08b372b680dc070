"""A queue that was told to record does so, and says so."""

import pytest
from contract_rig import FILL, Rig
from finding_rig import each_twin, tells
from ur_rig import SIZE


@pytest.fixture
def rig():
    return Rig()


def capturing(rig):
    rig.ur.queue_begin_graph_capture_exp(queue := rig.queue())
    return queue


def denies(rig, queue):
    queue.is_capturing = lambda: False
    assert not rig.ur.queue_is_graph_capture_enabled_exp(queue)


@each_twin
def test_work_that_runs_on_another_list(rig, right):
    elsewhere, queue = rig.ur.queue_get_native_handle(rig.queue()), capturing(rig)

    def in_halves(real, _, memory, pattern, size, *events):
        real(elsewhere, memory, pattern, size // 2)
        real(elsewhere, memory + size // 2, pattern, size // 2)

    with rig.faulty(FILL, in_halves, unless=right):
        rig.work(queue)
    tells(
        rig.machine,
        """
        error UR-CAPTURE, blame adapter, about list[0], queue[1]
        urEnqueueUSMFill(queue[1]) ran its fill although the queue is recording a graph
        [began] The capture began with urQueueBeginGraphCaptureExp(queue[1]) at HERE.
        list[0] is no part of it.
        """,
        unless=right,
    )


@each_twin
def test_a_queue_denies_a_capture_that_has_not_ended(rig, right):
    queue = capturing(rig)
    assert rig.ur.queue_is_graph_capture_enabled_exp(queue)
    if right:
        rig.work(queue)
        rig.ur.queue_end_graph_capture_exp(queue)
    denies(rig, queue)
    tells(
        rig.machine,
        """
        error UR-CAPTURE, blame adapter, about queue[0]
        urQueueIsGraphCaptureEnabledExp(queue[0]) said false while the queue's commands are being
            recorded
        [began] The capture began with urQueueBeginGraphCaptureExp(queue[0]) at HERE.
        """,
        unless=right,
    )


@each_twin
def test_a_queue_denies_the_capture_that_it_was_forked_into(rig, right):
    root, fork = capturing(rig), rig.queue()
    if not right:
        rig.work(fork, wait=[rig.work(root, event=True)])
    denies(rig, fork)
    tells(
        rig.machine,
        """
        error UR-CAPTURE, blame adapter, about queue[1]
        urQueueIsGraphCaptureEnabledExp(queue[1]) said false while the queue's commands are being
            recorded
        [captured] list[1] has been capturing since urEnqueueUSMFill(queue[1]) at HERE or before.
        """,
        unless=right,
    )


def test_a_program_that_has_the_native_list_may_end_the_capture_itself(rig):
    queue = capturing(rig)
    rig.ze.command_list_end_graph_capture(rig.ur.queue_get_native_handle(queue))
    rig.work(queue)
    denies(rig, queue)
    assert rig.rules == []


def test_a_captured_command_neither_takes_the_place_of_earlier_work_nor_settles_it(rig):
    queue = rig.queue()
    rig.copy(queue, rig.host.malloc(SIZE), rig.host.malloc(SIZE))
    rig.ur.queue_begin_graph_capture_exp(queue)
    captured = rig.work(queue, event=True)
    rig.ur.queue_end_graph_capture_exp(queue)
    assert rig.ur.unfinished(captured) == []
    with rig.impatient():
        rig.ur.queue_finish(queue)
    assert ["before the copy" in message for message in rig.messages] == [True]
