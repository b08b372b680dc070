"""All that the finding of a race tells, and which races are one finding."""

import pytest
from finding_rig import tells
from ze_rig import MAIN_COPY, SIZE, Rig

from l0sim import Call, Holdings, KernelCode, LogLine
from l0sim.device.memory import Access


@pytest.fixture
def rig():
    return Rig("lazy")


def test_two_commands_of_one_list(rig):
    commands, buffer = rig.immediate(), rig.buffer()
    rig.copy(commands, rig.buffer(), buffer)
    rig.fill(commands, buffer + 8, size=4)
    tells(
        rig.machine,
        """
        error ZE-MEM-RACE, blame program, about shared[0], list[0]
        the fill in list[0], which writes 4 bytes at shared[0]+8, is not ordered after the copy in
            list[0], which reads them
        [first] First:  the copy of 64 bytes at shared[0], from
            zeCommandListAppendMemoryCopy(list[0]) at HERE.
        [second] Second: the fill of 4 bytes at shared[0]+8, from
            zeCommandListAppendMemoryFill(list[0]) at HERE.
        They may overlap on their list or queue. Missing: a barrier between them, or an event that
            the first signals and list[0] waits for.
        """,
    )


def test_two_lists_of_one_engine(rig):
    buffer = rig.buffer()
    rig.fill(rig.immediate(), buffer, signal=rig.event())
    rig.fill(rig.immediate(), buffer)
    tells(
        rig.machine,
        """
        error ZE-MEM-RACE, blame program, about shared[0], list[0], list[1]
        the fill in list[1], which writes 64 bytes at shared[0], is not ordered after the fill in
            list[0], which writes them
        [first] First:  the fill of 64 bytes at shared[0], from
            zeCommandListAppendMemoryFill(list[0]) at HERE.
        [second] Second: the fill of 64 bytes at shared[0], from
            zeCommandListAppendMemoryFill(list[1]) at HERE.
        device[0].compute[0] may take their lists in either order. Missing: a wait in list[1] for
            ze_event[0], which the first signals.
        """,
    )


def test_two_engines_and_a_doubt(rig):
    buffer = rig.buffer()
    rig.machine.doubt_races(lambda first, second: f"{first.function} may precede {second.function}")
    rig.fill(rig.immediate(), buffer)
    rig.copy(rig.immediate(MAIN_COPY), rig.buffer(), buffer)
    tells(
        rig.machine,
        """
        warning ZE-MEM-RACE, blame program, about shared[0], list[0], list[1]
        the copy in list[1], which reads 64 bytes at shared[0], is not ordered after the fill in
            list[0], which writes them
        [first] First:  the fill of 64 bytes at shared[0], from
            zeCommandListAppendMemoryFill(list[0]) at HERE.
        [second] Second: the copy of 64 bytes at shared[0], from
            zeCommandListAppendMemoryCopy(list[1]) at HERE.
        They run apart, on device[0].compute[0] and device[0].main_copy[0]. Missing: an event that
            the first signals and list[1] waits for.
        This is a warning, as zeCommandListAppendMemoryFill may precede
            zeCommandListAppendMemoryCopy.
        """,
    )


def test_the_earlier_append_comes_first_even_if_it_starts_later(rig):
    held, gate, buffer = rig.immediate(), rig.event(), rig.buffer()
    rig.fill(held, buffer, wait=[gate])
    rig.copy(rig.immediate(), rig.buffer(), buffer)
    rig.ze.event_host_signal(gate)
    rig.found("ZE-MEM-RACE", "First:  the fill", "Second: the copy")


def test_the_host_is_told_what_to_wait_for(rig):
    commands, first, second = rig.immediate(), rig.buffer(), rig.buffer()
    rig.fill(commands, first, signal=rig.event())
    rig.fill(commands, second)
    rig.host.read(first + 1, 2)
    rig.host.write(second, b"x")
    tells(
        rig.machine,
        """
        error ZE-MEM-RACE, blame program, about shared[0], list[0], shared[0]+1
        host.read of 2 bytes at shared[0]+1 is not ordered after the fill in list[0], which writes
            them
        [first] First:  the fill of 64 bytes at shared[0], from
            zeCommandListAppendMemoryFill(list[0]) at HERE.
        [second] Second: the host reads 2 bytes at shared[0]+1, in host.read(shared[0]+1) at HERE.
        The fill in list[0] is running.
        Missing: a host wait for ze_event[0].
        error ZE-MEM-RACE, blame program, about shared[1], list[0]
        host.write of 1 byte at shared[1] is not ordered after the fill in list[0], which writes
            them
        [first] First:  the fill of 64 bytes at shared[1], from
            zeCommandListAppendMemoryFill(list[0]) at HERE.
        [second] Second: the host writes 1 byte at shared[1], in host.write(shared[1]) at HERE.
        The fill in list[0] is running.
        Missing: a host wait for its list or queue.
        """,
    )


def test_an_adapters_access_to_a_block_of_the_program(rig):
    commands, block = rig.immediate(), rig.buffer(1024) + SIZE
    block.hand_out(SIZE, Call("urUSMSharedAlloc", None, ("app.py", 7)))
    rig.act_as_an_adapter(Holdings())
    rig.fill(commands, block)
    rig.host.read(block, 4)
    rig.fill(commands, block)
    tells(
        rig.machine,
        """
        error ZE-MEM-RACE, blame unknown, about shared[0].block[0], list[0]
        host.read, under urEnqueueUSMFill(), of 4 bytes at shared[0].block[0] is not ordered after
            the fill in list[0], which writes them
        [first] First:  the fill of 64 bytes at shared[0].block[0], from urEnqueueUSMFill() at
            app.py:1.
        [second] Second: the host reads 4 bytes at shared[0].block[0], in urEnqueueUSMFill() at
            app.py:1.
        [allocated] shared[0].block[0] comes from urUSMSharedAlloc() at app.py:7.
        The fill in list[0] is running.
        Missing: urEventWait on the event of app.py:1, or urQueueFinish on its queue.
        error ZE-MEM-RACE, blame unknown, about shared[0].block[0], list[0]
        the fill in list[0], which writes 64 bytes at shared[0].block[0], is not ordered after the
            fill in list[0], which writes them
        [first] First:  the fill of 64 bytes at shared[0].block[0], from urEnqueueUSMFill() at
            app.py:1.
        [second] Second: the fill of 64 bytes at shared[0].block[0], from urEnqueueUSMFill() at
            app.py:1.
        [allocated] shared[0].block[0] comes from urUSMSharedAlloc() at app.py:7.
        Missing: the event of app.py:1 in the wait list at app.py:1, a wait for it before then, or
            one in-order queue for both.
        """,
    )


def test_an_atomic_read_is_called_so(rig):
    commands, buffer = rig.immediate(), rig.buffer()
    rig.fill(commands, buffer)
    load = KernelCode("load", touches=lambda data: [Access(data, 4, False, atomic=True)])
    rig.launch(commands, load, buffer)
    rig.ze.command_list_host_synchronize(commands)
    rig.found("ZE-MEM-RACE", "the kernel in list[0], which atomically reads 4 bytes at shared[0],")


class Program:
    """Calls that come from any place, of a script or of a log."""

    def __init__(self, rig):
        self.rig, self.lists = rig, (rig.immediate(), rig.immediate())

    def at(self, where, function="urEnqueueUSMFill", subject=None):
        self.rig.host.current_thread.call = Call(function, subject, where)

    def race(self, memory, first, second, by_the_host):
        rig = self.rig
        self.at(*first)
        rig.fill(self.lists[0], memory, size=8)
        self.at(*second)
        rig.host.read(memory, 8) if by_the_host else rig.fill(self.lists[1], memory, size=8)
        rig.ze.device_synchronize(rig.device)


def line(number):
    return "app.py", number


@pytest.mark.parametrize("by_the_host", [False, True])
@pytest.mark.parametrize(
    ("made", "first", "second", "counts"),
    [
        (1, (line(2),), (line(3),), [2]),
        (9, (line(2),), (line(3),), [1, 1]),
        (1, (line(9),), (line(3),), [1, 1]),
        (1, (line(2),), (line(9),), [1, 1]),
        (1, (line(2), "urEnqueueUSMMemcpy"), (line(3),), [1, 1]),
    ],
)
def test_races_are_one_if_the_same_lines_race_on_memory_from_the_same_line(
    rig, by_the_host, made, first, second, counts
):
    program = Program(rig)
    program.at(line(1))
    program.race(rig.buffer(), (line(2),), (line(3),), by_the_host)
    program.at(line(made))
    program.race(rig.buffer(), first, second, by_the_host)
    assert [finding.count for finding in rig.findings] == counts


def logged(number, queue):
    return LogLine("app.log", number), "urEnqueueUSMFill", queue


@pytest.mark.parametrize(
    ("memory", "queues", "counts"),
    [
        ("the same", "ab", [2]),
        ("further on", "ab", [2]),
        ("another", "ab", [1, 1]),
        ("the same", "cb", [1, 1]),
        ("the same", "ac", [1, 1]),
        ("pageable", "ab", [2]),
        ("pageable, further on", "ab", [1, 1]),
    ],
)
def test_in_a_log_if_the_same_queues_race_on_the_same_block(rig, memory, queues, counts):
    program = Program(rig)
    block = rig.host.malloc(SIZE) if "pageable" in memory else rig.buffer()
    program.race(block, logged(1, "a"), logged(2, "b"), False)
    again = rig.buffer() if memory == "another" else block + 8 * ("further on" in memory)
    program.race(again, logged(3, queues[0]), logged(4, queues[1]), False)
    assert [finding.count for finding in rig.findings] == counts


def test_an_empty_access_races_with_nothing(rig):
    buffer = rig.buffer()
    rig.fill(rig.immediate(), buffer)
    rig.host.write(buffer + 8, b"")
    assert rig.findings == []
