"""Who answers for two commands in no sure order, and the promises that the ruling cites."""

import pytest
from finding_rig import each_twin
from layer_rig import Frames
from player_rig import Player
from ur_rig import ADD_ONE, OUT_OF_ORDER

from adapter import Event, UrError, UrResult
from adapter.api.handles import Buffer, CommandBuffer
from adapter.contract.records import Role
from l0sim import Call, CommandQueueMode, Side

LOST = "The program did order them, and the adapter lost that order."
IN_ORDER = "which is before it on that in-order queue"
LISTED = "whose event is in its wait list"
HOST = Call("host.read", None, ("app.cpp", 1))


class Court(Player):
    def rule(self, earlier, later, step=0):
        """Return the blame and the evidence. A side is its role, its call and its words."""
        earlier, later = (getattr(each, "command", each) for each in (earlier, later))
        blame, evidence = self.machine.arbiter.promises.between(earlier, later, step)
        return blame, *((e.role, e.call, str(e)) if isinstance(e, Side) else e for e in evidence)

    def apart(self, function="urEnqueueFill", *after, **fields):
        return self.work(function, self.ur_queue(), *after, **fields)

    def record(self, commands, *steps):
        """Record a fill with each of those fields, and run them. Return the executions."""
        regular = self.regular()
        for fields in steps:
            with self.call("urCommandBufferAppendFill", Role.RECORDING, commands, **fields):
                self.fill(regular, self.buffer())
        queue = self.ur_queue()
        with self.call("urEnqueueCommandBufferExp", Role.EXECUTION, queue, operand=commands):
            self.submit(regular)
        return [each for each in self.submitted if each.op.is_work]


@pytest.fixture
def rig():
    return Court()


def follows(later, earlier, why):
    words = f"UR promises that {later.call.located} follows {earlier.call.located}, {why}."
    return "promise", later.call, words


def chore(function, subject):
    return "adapter", f"The fill under {function}({subject}) is the adapter's own work."


@each_twin
def test_a_wait_list_puts_the_blame_on_the_adapter(rig, right):
    first = rig.apart("urFirst")
    second = rig.apart("urSecond", *[first] * right)
    expected = ("adapter", LOST, follows(second, first, LISTED)) if right else ("program",)
    assert rig.rule(first, second) == expected


@pytest.mark.parametrize("between", [0, 1, 3])
def test_a_run_of_an_in_order_queue_is_one_promise(rig, between):
    queue = rig.ur_queue()
    first, *_, last = (rig.work(f"ur{number}", queue) for number in range(between + 2))
    assert rig.rule(first, last) == ("adapter", LOST, follows(last, first, IN_ORDER))


@pytest.mark.parametrize("flags", [0, OUT_OF_ORDER])
def test_an_in_order_queue_orders_even_two_calls_that_overlap(rig, flags):
    queue, commands = rig.ur_queue(flags), rig.immediate()
    with rig.call("urOuter", Role.COMMAND, queue):
        inner = rig.work("urInner", queue)
        rig.fill(commands, rig.buffer())
    outer = rig.submitted[-1]
    expected = ("program",) if flags else ("adapter", LOST, follows(outer, inner, IN_ORDER))
    assert rig.rule(inner, outer) == expected


@pytest.mark.parametrize(
    ("function", "role", "why"),
    [("urBarrier", Role.BARRIER, "a barrier of its queue"), ("urWait", Role.EVENTS_WAIT, LISTED)],
)
def test_a_marker_covers_its_out_of_order_queue(rig, function, role, why):
    first = rig.work("urFirst", queue := rig.ur_queue(OUT_OF_ORDER))
    marker = rig.marker(function, queue, role=role)
    last = rig.work("urLast", queue, *[marker] * (why == LISTED))
    covers = follows(marker, first, "as it covers its whole queue")
    assert rig.rule(first, last) == ("adapter", LOST, covers, follows(last, marker, why))


@pytest.mark.parametrize(("links", "skipped"), [(4, 0), (5, 2), (7, 4)])
def test_a_long_chain_shows_its_first_two_links_and_its_last(rig, links, skipped):
    chain = [rig.apart("ur0")]
    for number in range(links):
        chain.append(rig.apart(f"ur{number + 1}", chain[-1]))
    told = [follows(chain[n + 1], chain[n], LISTED) for n in range(links)]
    if skipped:
        told[2:-1] = [f"{skipped} more promises lead on from there."]
    assert rig.rule(chain[0], chain[-1]) == ("adapter", LOST, *told)


def test_a_blocking_call_promises_that_its_own_work_is_over(rig):
    first = rig.apart("urCopy", blocking=True)
    words = "UR promises that its work is over on return from urCopy(queue[0]) at app.cpp:1."
    assert rig.rule(first, rig.apart()) == ("adapter", LOST, ("promise", first.call, words))


def test_a_wait_promises_that_from_the_step_at_which_it_returned(rig):
    first, meanwhile = rig.apart("urFill"), rig.apart()
    wait = rig.do("urEventWait", Role.WAIT, first.event, at=2, wait=[first.event]).call
    step = rig.machine.arbiter.order.step
    words = (
        "UR promises that the work of urFill(queue[0]) at app.cpp:1 is over after "
        "urEventWait(event[0]) at app.cpp:2."
    )
    promised = "adapter", LOST, ("promise", wait, words)
    assert rig.rule(first, HOST, step) == promised
    assert rig.rule(first, HOST, step - 1) == ("program",)
    # The wait has ended the links that might have led from the one to the other.
    assert rig.rule(first, meanwhile, step) == ("unknown",)
    assert rig.rule(first, rig.apart("urEnqueueUnseen", role=Role.PLAIN)) == promised


def test_what_the_host_does_inside_a_command_has_the_promises_of_that(rig):
    first = rig.apart("urFill")
    second = rig.marker("urMap", rig.ur_queue(), first, role=Role.COMMAND)
    assert rig.rule(first, second.call) == ("adapter", LOST, follows(second, first, LISTED))
    assert rig.rule(first, first.call) == ("program",)


@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize(
    ("function", "role", "ruling"),
    [
        ("zeCommandListAppendMemoryFill", Role.PLAIN, (None,)),
        ("urMemBufferCreate", Role.PLAIN, chore("urMemBufferCreate", "queue[0]")),
        ("urEnqueueUnseen", Role.PLAIN, ("unknown",)),
        ("urCommandBufferUnseen", Role.PLAIN, ("unknown",)),
        ("urEnqueueMemBufferMap", Role.COMMAND, ("unknown",)),
        ("urEnqueueMemUnmap", Role.COMMAND, ("unknown",)),
        ("urEnqueueKernelLaunch", Role.COMMAND, chore("urEnqueueKernelLaunch", "queue[0]")),
        ("urEnqueueCommandBufferExp", Role.COMMAND, chore("urEnqueueCommandBufferExp", "queue[0]")),
        ("urEnqueueUSMFill", Role.COMMAND, ("program",)),
    ],
)
def test_the_program_answers_only_for_a_fill_that_it_asked_for(
    rig, function, role, ruling, is_first
):
    queue, other = rig.ur_queue(), rig.ur_queue()
    pair = [(function, queue, role), ("urEnqueueFill", other, Role.COMMAND)]
    first, second = (rig.work(f, q, role=r) for f, q, r in (pair if is_first else pair[::-1]))
    assert rig.rule(first, second) == ruling


def test_of_a_launch_only_the_kernel_is_asked_for(rig):
    commands, kernel_data = rig.immediate(), rig.buffer()
    with rig.call("urEnqueueKernelLaunch", Role.COMMAND, rig.ur_queue()):
        rig.fill(commands, rig.buffer())
        rig.launch(commands, ADD_ONE, kernel_data)
    fill, kernel = rig.submitted
    unseen = rig.apart("urEnqueueUnseen", role=Role.PLAIN).command
    is_asked_for = rig.machine.arbiter.promises.is_asked_for
    assert [is_asked_for(each) for each in (fill, kernel, unseen)] == [False, True, False]
    assert rig.rule(fill, kernel) == chore("urEnqueueKernelLaunch", "queue[0]")
    assert rig.rule(kernel, fill) == chore("urEnqueueKernelLaunch", "queue[0]")


def test_work_on_a_synchronous_list_is_a_chore_that_need_not_follow_the_wait_list(rig):
    first, commands = rig.apart(), rig.immediate(mode=CommandQueueMode.SYNCHRONOUS)
    other = rig.apart()
    move = rig.apart("urEnqueueRead", other, on=commands)
    assert rig.rule(first, move) == chore("urEnqueueRead", "queue[2]")
    assert rig.blames == []


@pytest.mark.parametrize(
    ("function", "ruling"),
    [
        ("urEnqueueFill", ("adapter", "Both are the work of one urEnqueueFill(queue[0]).")),
        ("urEnqueueGraphExp", ("unknown",)),
    ],
)
def test_the_pieces_of_one_command_are_the_adapters_to_order(rig, function, ruling):
    commands = rig.immediate()
    with rig.call(function, Role.COMMAND, rig.ur_queue()):
        rig.fill(commands, rig.buffer()), rig.fill(commands, rig.buffer())
    assert rig.rule(*rig.submitted) == ruling


@pytest.mark.parametrize(
    ("in_order", "why"),
    [(True, "as their command buffer is in order"), (False, "through sync points")],
)
def test_a_command_buffer_promises_the_order_of_its_commands(rig, in_order, why):
    steps = [{"at": n + 1, "result": n, "sync_points": [n - 1] * (n > 0)} for n in range(3)]
    first, _, last = rig.record(rig.make(CommandBuffer, in_order=in_order), *steps)
    promised = "adapter", LOST, follows(last.op, first.op, why)
    assert (rig.rule(first, last), rig.rule(last, first)) == (promised, promised)
    assert last.follows_within_call(first)
    assert in_order or not first.follows_within_call(last)


@pytest.mark.parametrize(
    ("middle", "blame"),
    [
        ({"sync_points": [0]}, "program"),
        ({"sync_points": None}, "unknown"),
        ({"sync_points": [0, 7]}, "unknown"),
        ({"sync_points": [], "error": UrError(UrResult.INVALID_SIZE, "")}, "unknown"),
    ],
)
def test_a_missing_sync_point_is_the_programs_unless_one_may_have_been_missed(rig, middle, blame):
    steps = {"sync_points": [], "result": 0}, middle, {"sync_points": []}
    first, _, last = rig.record(rig.make(CommandBuffer), *steps)
    assert rig.rule(first, last) == (blame,)
    assert last.follows_within_call(first) == (blame == "unknown")


def test_the_pieces_of_one_recorded_command_are_the_adapters_to_order(rig):
    commands, regular = rig.make(CommandBuffer), rig.regular()
    with rig.call("urAppend", Role.RECORDING, commands, sync_points=[]):
        rig.fill(regular, rig.buffer()), rig.fill(regular, rig.buffer())
    with rig.call("urEnqueueCommandBufferExp", Role.EXECUTION, rig.ur_queue(), operand=commands):
        rig.submit(regular)
    pieces = [each for each in rig.submitted if each.op.is_work]
    assert rig.rule(*pieces) == ("adapter", "Both are the work of one urAppend(command_buffer[0]).")


@each_twin
def test_a_run_of_a_command_buffer_follows_the_one_before(rig, right):
    commands = rig.make(CommandBuffer)
    first = rig.apart("urFirst", role=Role.EXECUTION, operand=commands)
    again = commands if right else rig.make(CommandBuffer)
    second = rig.apart("urSecond", role=Role.EXECUTION, operand=again)
    promise = follows(second, first, "the previous run of that command buffer")
    assert rig.rule(first, second) == (("adapter", LOST, promise) if right else ("program",))


@pytest.mark.parametrize("other_frees", [0, 40])
def test_an_ordered_allocation_follows_the_free_of_its_memory(rig, other_frees):
    block, queue = rig.buffer(), rig.ur_queue()
    free = rig.apart("urFree", role=Role.ORDERED_FREE, operand=block)
    for _ in range(other_frees):
        rig.do("urFree", Role.ORDERED_FREE, queue, operand=rig.buffer())
    taken = rig.apart("urAlloc", role=Role.ORDERED_ALLOCATION, operand=8, result=block)
    promise = follows(taken, free, "which freed the memory that it returned")
    assert rig.rule(free, taken) == ("adapter", LOST, promise)


@each_twin
def test_an_imported_event_may_stand_for_a_command_of_urs_own(rig, right):
    native, commands = rig.event(), rig.immediate()
    with rig.call("urFirst", Role.COMMAND, rig.ur_queue(), made=rig.handle(Event)):
        rig.fill(commands, rig.buffer(), signal=native)
    imported = rig.handle(Event)
    rig.do("urImport", Role.EVENT_IMPORT, native if right else rig.event(), made=imported)
    with rig.call("urSecond", Role.COMMAND, rig.ur_queue(), wait=[None, imported]):
        rig.fill(rig.immediate(), rig.buffer())
    first, second = rig.submitted
    expected = ("adapter", LOST, follows(second, first, LISTED)) if right else ("program",)
    assert rig.rule(first, second) == expected


@pytest.mark.parametrize(
    ("names", "writes", "declared"),
    [
        ([], True, (False, False, False)),
        (["whole"], True, (True, True, True)),
        (["whole", "whole"], True, (True, True, True)),
        (["whole"], None, (True, True, False)),
        (["whole", "other"], True, (True, True, False)),
        (["part"], True, (True, False, False)),
    ],
)
def test_a_launch_is_known_to_declare_a_write_only_to_one_whole_buffer(
    rig, names, writes, declared
):
    whole = rig.make(Buffer)
    known = {"whole": whole, "other": rig.make(Buffer), "part": rig.make(Buffer, parent=whole)}
    intent = rig.apart(buffers=[known[n] for n in names], declares_writes=writes).command.asked
    assert (intent.has_buffers, intent.declares_reads, intent.declares_writes) == declared


@pytest.mark.parametrize(
    ("function", "role"),
    [
        ("urEventGetNativeHandle", Role.PLAIN),
        ("urEventSetCallback", Role.PLAIN),
        ("urQueueGetNativeHandle", Role.QUEUE_EXPORT),
        ("urQueueCreateWithNativeHandle", Role.PLAIN),
        ("urEnqueueNativeCommandExp", Role.COMMAND),
    ],
)
def test_after_a_way_round_ur_only_the_devices_order_counts(rig, function, role):
    before = rig.apart().command.asked
    assert not before.is_known
    rig.do(function, role, rig.ur_queue())
    assert (before.is_known, rig.apart().command.asked.known_from) == (True, 0)
    why = f"{function} has let the program wait without UR"
    assert list(rig.machine.sight.gaps) == [f"races that the adapter happens to order, once {why}"]


@each_twin
def test_so_it_does_after_a_command_has_waited_for_an_unknown_event(rig, right):
    event = rig.apart().event if right else None
    rig.do("urFill", Role.COMMAND, rig.ur_queue(), wait=[event])
    why = "a command has waited for an event that is no command's"
    gaps = [f"races that the adapter happens to order, once {why}"]
    assert list(rig.machine.sight.gaps) == gaps * (not right)


@pytest.mark.parametrize(
    ("function", "fields", "may_know"),
    [
        ("urDeviceWaitExp", {}, True),
        ("urDeviceGetInfo", {}, False),
        ("urEventWait", {"role": Role.WAIT, "wait": [None]}, True),
    ],
)
def test_a_wait_that_names_no_command_may_have_been_for_any_so_far(rig, function, fields, may_know):
    before = rig.apart().command.asked
    rig.do(function, **fields)
    assert (before.is_known, rig.apart().command.asked.is_known) == (may_know, False)


@pytest.mark.parametrize("under_sycl", [False, True])
@pytest.mark.parametrize("is_a_log", [False, True])
@pytest.mark.parametrize("role", [Role.FREE, Role.RELEASE])
def test_so_may_the_end_of_memory_but_not_under_sycl(rig, role, is_a_log, under_sycl):
    buffer, block = rig.make(Buffer), rig.allocate(rig.buffer(), 8)
    before = rig.apart().command.asked
    rig.machine.arbiter.reads_a_sycl_log = is_a_log and under_sycl
    stack = Frames(None, *["sycl"] * under_sycl, ends_in_the_program=True)
    rig.do("urEnd", role, buffer, 1 if is_a_log else stack, operand=block)
    assert before.is_known == (not under_sycl)


def test_the_last_release_of_a_command_buffer_may_have_waited_for_its_run_alone(rig):
    commands = rig.make(CommandBuffer)
    run, other = rig.apart("urRun", role=Role.EXECUTION, operand=commands), rig.apart()
    rig.release(commands)
    assert (run.command.asked.is_known, other.command.asked.is_known) == (True, False)
