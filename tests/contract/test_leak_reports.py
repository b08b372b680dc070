"""All that the report of a leak says, for a program of UR's and for one of SYCL's."""

import pytest
from finding_rig import each_twin, tells
from player_rig import Player
from ur_rig import OUT_OF_ORDER

from adapter import Event, UrError, UrResult
from adapter.api.handles import Buffer, CommandBuffer, Kernel, Program, UsmPool
from adapter.contract.leaks import report_leaks
from adapter.contract.records import Role
from adapter.contract.roots import roots_under_sycl
from l0sim import rules as ze_rules

REFUSED = UrError(UrResult.INVALID_SIZE, "too large")
GAP = "driver objects that the adapter leaks in a context that is kept"
HOLDER = "SYCL holds it for a {}, which the program never destroyed or the runtime lost."


class Ending(Player):
    def end(self, under_sycl=False):
        report_leaks(self.checker.ledger, self.machine.findings, under_sycl)
        return list(self.machine.findings)

    def leaks(self, under_sycl=False):
        return [found for found in self.end(under_sycl) if found.rule == "UR-LEAK"]

    def end_context(self):
        with self.call("urContextRelease", Role.RELEASE, self.ur_context):
            self.ze.context_destroy(self.context)

    def use(self, queue, *buffers, function="urUse", error=None):
        """Return the event of a command on those buffers. One that fails has none."""
        made = None if error else self.handle(Event)
        return self.do(function, Role.COMMAND, queue, buffers=buffers, error=error, made=made).made

    def roots(self):
        ledger = self.checker.ledger
        return roots_under_sycl(ledger.held, ledger.inventory)


@pytest.fixture
def rig():
    return Ending()


@pytest.mark.parametrize(
    ("kind", "holder"),
    [
        (Event, "sycl::event"),
        (Buffer, "sycl::buffer or sycl::stream"),
        (Kernel, "sycl::kernel"),
        (Program, "sycl::kernel_bundle"),
        (CommandBuffer, "command_graph"),
        (UsmPool, None),
    ],
)
@pytest.mark.parametrize("under_sycl", [False, True])
def test_under_sycl_a_leak_names_the_object_that_holds_the_handle(rig, kind, holder, under_sycl):
    rig.make(kind)
    rig.end_context()
    (found,) = rig.end(under_sycl)
    assert found.message == f"{kind.kind}[0], made by urMake(context[0]), was never released"
    assert found.details == (HOLDER.format(holder),) * bool(under_sycl and holder)
    assert (found.severity, found.blame, found.blame_is_judged) == ("error", "program", False)


@pytest.mark.parametrize("under_sycl", [False, True])
def test_the_event_of_an_ordered_allocation_is_one_that_sycl_took_unasked(rig, under_sycl):
    rig.make(Event, function="urEnqueueUSMDeviceAllocExp")
    rig.end_context()
    (found,) = rig.end(under_sycl)
    why = "The SYCL runtime takes an event for each async_malloc, and may never release it."
    expected = ("warning", "runtime", (why,)) if under_sycl else ("error", "program", ())
    assert (found.severity, found.blame, found.details) == expected


@pytest.mark.parametrize(
    ("error", "result"), [(REFUSED, " with INVALID_SIZE"), (RuntimeError(), "")]
)
def test_a_buffer_that_a_failed_command_keeps_is_the_runtimes_leak(rig, error, result):
    queue, first, second = rig.ur_queue(), rig.make(Buffer), rig.make(Buffer)
    rig.use(queue, first, second, error=error)
    rig.end_context()
    rig.end(under_sycl=True)
    tells(
        rig.machine,
        f"""
        error UR-LEAK, blame runtime, about buffer[0], context[0]
        buffer[0], made by urMake(context[0]), was never released
        [failed] It was for urUse(queue[0]) at app.cpp:1, which failed{result}.
        The SYCL runtime kept that command, and so its buffers. A valid submission avoids this.
        It keeps alive: queue[0], buffer[1].
        """,
    )


@pytest.mark.parametrize(
    ("under_sycl", "errors", "blames"),
    [
        (True, [None, REFUSED], [("runtime", 1), ("program", 1)]),
        (True, [REFUSED, None], [("program", 2)]),
        (False, [REFUSED], [("program", 2)]),
    ],
)
def test_only_under_sycl_and_only_if_that_was_its_last_command(rig, under_sycl, errors, blames):
    queue, buffer, _ = rig.ur_queue(), rig.make(Buffer), rig.make(Buffer)
    for error in errors:
        rig.do("urUse", Role.COMMAND, queue, buffers=[buffer], error=error)
    assert [(found.blame, found.count) for found in rig.leaks(under_sycl)] == blames


def test_the_failed_command_of_a_sub_buffer_keeps_the_parent(rig):
    part = rig.make(Buffer, parent=rig.make(Buffer))
    rig.use(rig.ur_queue(), part, error=REFUSED)
    assert [(found.objects[0], found.blame) for found in rig.leaks(True)] == [
        ("buffer[0]", "runtime")
    ]


def test_a_buffer_is_the_root_of_its_parts_and_of_the_queues_and_events_that_used_it(rig):
    queue, other, gone, _ = (rig.ur_queue() for _ in range(4))
    whole, later = rig.make(Buffer), rig.make(Buffer)
    part = rig.make(Buffer, parent=whole)
    shared, own = rig.use(queue, later, whole), rig.use(other, part)
    rig.release(rig.use(gone, whole), gone)
    rig.use(queue)
    assert rig.roots() == dict.fromkeys([part, queue, other, shared, own], whole)


def test_a_sub_buffer_whose_parent_was_released_is_a_root(rig):
    part = rig.make(Buffer, parent=(whole := rig.make(Buffer)))
    event = rig.use(queue := rig.ur_queue(), part)
    rig.release(whole)
    assert rig.roots() == {queue: part, event: part}


def test_the_parts_of_a_buffer_go_to_the_root_of_that(rig):
    first, second = rig.make(Buffer), rig.make(Buffer)
    part = rig.make(Buffer, parent=second)
    rig.use(queue := rig.ur_queue(), first, second, error=REFUSED)
    assert rig.roots() == dict.fromkeys([second, part, queue], first)


@pytest.mark.parametrize("given", ["alone", "in a list", "in a tuple", "in a kernel"])
def test_a_commands_buffers_are_found_among_its_arguments(rig, given):
    queue, _, buffer = rig.ur_queue(), rig.make(Buffer), rig.make(Buffer)
    argument = {
        "alone": buffer,
        "in a list": [[3], buffer],
        "in a tuple": (buffer,),
        "in a kernel": rig.handle(Kernel, buffers={0: buffer}),
    }[given]
    rig.do("urUse", Role.COMMAND, queue, arguments=(queue, argument, 64))
    assert rig.roots() == {queue: buffer}


def test_a_graph_is_the_root_of_the_queue_that_was_made_at_its_line(rig):
    own, _, _ = rig.ur_queue(at=5), rig.ur_queue(at=6), rig.make(Event, at=5)
    graph = rig.make(CommandBuffer, at=5)
    assert rig.roots() == {own: graph}


@pytest.mark.parametrize("context_is_held", [False, True])
def test_a_kernel_is_the_root_of_its_program_once_the_context_is_gone(rig, context_is_held):
    program, released = rig.make(Program), rig.make(Program)
    kernel, _, _ = rig.make(Kernel, program), rig.make(Kernel, program), rig.make(Kernel, released)
    rig.release(released, *[rig.ur_context] * (not context_is_held))
    assert rig.roots() == ({} if context_is_held else {program: kernel})


@pytest.mark.parametrize(
    ("flags", "function", "count", "leaked"),
    [
        (0, "urFill", 2, 0),
        (OUT_OF_ORDER, "urFill", 1, 1),
        (OUT_OF_ORDER, "urBarrier", 2, 0),
        (OUT_OF_ORDER, "urBarrier", 3, 3),
    ],
)
def test_an_out_of_order_queue_that_a_leak_keeps_may_hold_only_barriers(
    rig, flags, function, count, leaked
):
    rig.use(queue := rig.ur_queue(flags), rig.make(Buffer))
    for _ in range(count):
        rig.use(queue, function=function)
    assert [found.count for found in rig.leaks(True)] == [1] + [leaked] * bool(leaked)


def test_one_that_no_leak_keeps_may_hold_any_event(rig):
    rig.use(rig.ur_queue(OUT_OF_ORDER))
    assert rig.leaks(True) == []


def test_under_sycl_a_leak_explains_the_context_and_the_code_in_it(rig):
    rig.make(Program), rig.make(Event), rig.make(Event), rig.immediate()
    rig.end(under_sycl=True)
    tells(
        rig.machine,
        """
        error UR-LEAK x2, blame program, about event[0], context[0]
        event[0], made by urMake(context[0]), was never released
        SYCL holds it for a sycl::event, which the program never destroyed or the runtime lost.
        They keep alive: context[0], program[0].
        Still alive in the driver: ze_context[1], list[0].
        """,
    )


@pytest.mark.parametrize("under_sycl", [False, True])
def test_but_not_if_a_queue_keeps_it_too_or_the_program_owes_it(rig, under_sycl):
    rig.make(Event), rig.ur_queue() if under_sycl else None
    leak, kept = rig.end(under_sycl)
    assert leak.details == (HOLDER.format("sycl::event"),) * under_sycl
    assert (kept.rule, kept.blame) == ("UR-CONTEXT-KEPT", "unknown" if under_sycl else "program")


def test_a_context_that_sycl_kept_names_its_first_four_queues(rig):
    rig.do("urRetain", Role.RETAIN, rig.ur_context, at=2)
    for line in range(10, 15):
        rig.ur_queue(at=line)
    rig.make(Program)
    rig.end(under_sycl=True)
    tells(
        rig.machine,
        """
        warning UR-CONTEXT-KEPT, blame unknown, about context[0]
        context[0] was never released
        Of 2 references to context[0], 2 were never released:
        [made]   made by urContextCreate() at app.cpp:1
        [retained]   retained by urRetain(context[0]) at app.cpp:2
        Still held under it: queue x5, program x1.
        [made] It is kept alive by queue[0], which was made by urMake(context[0]) at app.cpp:10.
        [made] It is kept alive by queue[1], which was made by urMake(context[0]) at app.cpp:11.
        [made] It is kept alive by queue[2], which was made by urMake(context[0]) at app.cpp:12.
        [made] It is kept alive by queue[3], which was made by urMake(context[0]) at app.cpp:13.
        SYCL holds it for a sycl::queue, which the program never destroyed or the runtime lost.
        """,
    )


def test_one_queue_is_enough_for_that(rig):
    rig.ur_queue()
    (found,) = rig.end(under_sycl=True)
    assert (found.blame, found.details[-1]) == ("unknown", HOLDER.format("sycl::queue"))


def test_of_leaks_from_one_line_the_references_of_a_retained_one_are_told(rig):
    rig.make(Event)
    rig.do("urRetain", Role.RETAIN, rig.make(Event))
    (found,) = rig.leaks()
    assert (found.count, found.details[0]) == (
        2,
        "Of 2 references to event[1], 2 were never released:",
    )


@pytest.mark.parametrize("kind", [Program, Buffer])
@pytest.mark.parametrize("state", ["released", "destroyed", "held"])
def test_a_leak_keeps_the_released_handle_that_it_was_made_from(rig, kind, state):
    rig.make(UsmPool, source := rig.make(kind, destroyed=state == "destroyed"))
    if state != "held":
        rig.release(source)
    expected = (f"It keeps alive: {source}.",) * (state == "released")
    assert rig.leaks()[-1].details == expected


@pytest.mark.parametrize("has_a_list", [False, True])
def test_an_event_keeps_its_queue_only_if_a_list_of_that_is_left(rig, has_a_list):
    with rig.call("urFill", subject=(queue := rig.ur_queue()), made=rig.handle(Event)):
        if has_a_list:
            rig.immediate()
    rig.release(queue)
    assert rig.leaks()[0].details == ("It keeps alive: queue[0].",) * has_a_list


def test_memory_is_summed_by_line_with_the_slabs_that_it_keeps(rig):
    slab, other = rig.buffer(1024), rig.buffer(2048)
    rig.allocate(rig.buffer(64), 64, at=5)
    rig.allocate(slab, 10, at=6)
    rig.allocate(slab + 64, 20, at=7), rig.allocate(other, 30, at=7)
    rig.release(rig.ur_context)
    assert [found.blame_is_judged for found in rig.end()] == [True] * 3
    tells(
        rig.machine,
        """
        error UR-LEAK, blame program, about shared[2], context[0]
        shared[2], made by urAlloc(context[0]), was never freed
        It has 64 bytes.
        error UR-LEAK, blame program, about shared[0].block[0], context[0]
        shared[0].block[0], made by urAlloc(context[0]), was never freed
        It has 10 bytes.
        It keeps alive in the driver: shared[0] (1 KiB).
        error UR-LEAK x2, blame program, about shared[0].block[1], context[0]
        shared[0].block[1], made by urAlloc(context[0]), was never freed
        They have 50 bytes in all.
        They keep alive in the driver: shared[0], shared[1] (3 KiB).
        """,
    )


def test_memory_that_is_a_leak_of_its_own_is_not_listed_under_a_handle_but_a_slab_is(rig):
    rig.allocate(rig.buffer(64), 64), rig.allocate(rig.buffer(64), 63)
    rig.make(Event)
    rig.release(rig.ur_context)
    assert rig.end()[0].details == (
        "It keeps alive: context[0].",
        "Still alive in the driver: ze_context[1], shared[1].",
    )


@pytest.mark.parametrize(
    ("context", "leak", "gaps"),
    [
        ("held", False, [GAP]),
        ("released", True, [GAP]),
        ("released", False, []),
        ("gone", True, []),
    ],
)
def test_the_report_says_that_a_kept_context_hides_the_adapters_leaks(rig, context, leak, gaps):
    if leak:
        rig.make(Event)
    if context == "released":
        rig.release(rig.ur_context)
    elif context == "gone":
        rig.end_context()
    rig.end()
    assert list(rig.machine.sight.gaps) == gaps


@each_twin
@pytest.mark.parametrize("rule", [ze_rules.POOL_DESTROY_LIVE, ze_rules.CONTEXT_CHILDREN])
def test_what_the_adapter_ended_around_a_leak_is_withdrawn(rig, rule, right):
    kept, add = rig.immediate(), rig.machine.findings.add
    add(rule, None, "consequence", cause=1, blame="adapter", objects=[kept])
    add(rule, None, "the program's", cause=2, blame="program", objects=[kept])
    add(rule, None, "elsewhere", cause=3, blame="adapter", objects=[rig.device])
    add(ze_rules.MEM_ACCESS, None, "another rule", blame="adapter", objects=[kept])
    rig.release(*[rig.make(Event)] * right, rig.ur_context)
    others = [found.message for found in rig.end() if found.rule != "UR-LEAK"]
    assert others == ["consequence"] * right + ["the program's", "elsewhere", "another rule"]
