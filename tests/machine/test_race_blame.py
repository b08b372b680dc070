"""Whose fault a race under an adapter is, and which of those that the device orders are races."""

import pytest
from layer_rig import KernelLine, Layer, dpctl, sycl, ur
from ze_rig import SIZE

from l0sim import Call
from l0sim.device.memory import Access

LAUNCH = "urEnqueueKernelLaunch"
LUCK = "It passes on this adapter by luck: that happens to order them, but nothing promises so."
NOT_TOLD = (
    "runtime",
    "SYCL derives the order of a buffer's commands itself, and did not tell UR of this one.",
)
UNDECLARED = (
    "program",
    "SYCL orders a buffer's commands by their accessors. Missing: an accessor that allows the "
    "write, and covers those bytes.",
)


@pytest.fixture
def rig():
    return Layer()


def verdict(rig):
    race = rig.race()
    return race.blame, race.details[-1]


def load(rig, data, function="load"):
    rig.host.touch(Call(function, None, ur(3)), [Access(data, 4, False)])


@pytest.mark.parametrize("function", ["load", "urMemBufferCreate", "urEnqueueMemBufferMap"])
def test_an_access_under_a_ur_call_is_the_adapters_unless_it_reads_for_the_program(rig, function):
    data = rig.buffer()
    rig.ask(ur(2))
    rig.fill(rig.immediate(), data)
    load(rig, data, function)
    assert verdict(rig) == (
        ("adapter", "The access under urEnqueueMemBufferMap() is the adapter's own work.")
        if function == "urEnqueueMemBufferMap"
        else (
            "program",
            "Missing: urEventWait on the event of app.c:2, or urQueueFinish on its queue.",
        )
    )


@pytest.mark.parametrize(("told_first", "blame"), [(True, "adapter"), (False, "program")])
def test_the_host_is_judged_by_what_it_knew_then_however_late_the_kernel_runs(
    rig, told_first, blame
):
    data = rig.buffer()
    kernel = rig.ask(ur(2), LAUNCH)
    rig.work(Access(data, 4, True))
    steps = [lambda: load(rig, data), lambda: rig.tell(kernel)]
    for step in reversed(steps) if told_first else steps:
        step()
    assert rig.race().blame == blame


@pytest.mark.parametrize(
    ("first", "second", "queues", "is_dpnps"),
    [
        (dpctl(2, "dpnp"), dpctl(3, "dpnp", "onemkl"), "aa", True),
        (dpctl(2, "dpnp"), dpctl(3, "dpnp", "onemkl"), "ab", False),
        (dpctl(2), dpctl(3, "dpnp", "onemkl"), "aa", False),
        (dpctl(2, "dpnp"), dpctl(3, "onemkl"), "aa", False),
        (dpctl(2, "dpnp", "onemkl"), dpctl(3, "dpnp"), "aa", False),
        (ur(2), dpctl(3, "dpnp", "onemkl"), "aa", False),
        (dpctl(2, "dpnp"), ur(3), "aa", False),
    ],
)
def test_what_onemkl_submits_for_dpnp_on_one_queue_is_not_the_users_to_order(
    rig, first, second, queues, is_dpnps
):
    data = rig.buffer()
    for place, queue in zip((first, second), queues, strict=True):
        rig.ask(place, queue=queue)
        rig.fill(rig.immediate(), data)
    blame, last = verdict(rig)
    assert blame == ("runtime" if is_dpnps else "program")
    assert is_dpnps == (
        last == "Both are dpnp's work on one queue, and oneMKL submitted the second without that "
        "dependency. A wait on the queue between the two operations avoids it."
    )


def test_an_order_that_the_adapter_lost_is_neither_dpnps_fault_nor_sycls(rig):
    data, before = rig.buffer(), []
    for _ in range(2):
        before = [rig.ask(dpctl(2, "dpnp", "onemkl"), "urEnqueueMemBufferFill", after=before)]
        rig.fill(rig.immediate(), data)
    assert rig.race().blame == "adapter"


@pytest.mark.parametrize("kernel_first", [False, True])
@pytest.mark.parametrize(
    ("writes", "declares", "origin", "expected"),
    [
        (True, "declares_writes", None, NOT_TOLD),
        (True, "declares_reads", None, UNDECLARED),
        (False, "declares_reads", None, NOT_TOLD),
        (False, "declares_writes", None, UNDECLARED),
        (True, "declares_writes", "from an argument", NOT_TOLD),
        (True, "declares_writes", "from elsewhere", UNDECLARED),
        (True, None, None, UNDECLARED),
    ],
)
def test_a_race_on_a_buffer_is_sycls_if_it_knew_of_both_accesses(
    rig, kernel_first, writes, declares, origin, expected
):
    data = rig.device_buffer()
    line = origin and KernelLine(data if origin == "from an argument" else None)

    def fill():
        rig.ask(sycl(2), "urEnqueueMemBufferFill")
        rig.fill(rig.immediate(), data)

    def launch():
        rig.ask(sycl(3), LAUNCH, **{declares: True}) if declares else rig.at(sycl(3), LAUNCH)
        rig.work(Access(data, 4, writes, origin=line))

    for step in (launch, fill) if kernel_first else (fill, launch):
        step()
    assert verdict(rig) == expected


@pytest.mark.parametrize("is_a_sycl_log", [False, True])
def test_a_ur_program_orders_its_buffers_itself_unless_it_is_the_log_of_sycl(rig, is_a_sycl_log):
    data = rig.device_buffer()
    if is_a_sycl_log:
        rig.arbiter.reads_a_sycl_log = True
    for line in (2, 3):
        rig.ask(ur(line), "urEnqueueMemBufferFill")
        rig.fill(rig.immediate(), data)
    assert rig.race().blame == ("runtime" if is_a_sycl_log else "program")


def fill_twice_in_order(rig, data, between=lambda: None, asked=False):
    commands, first = rig.immediate(in_order=True), rig.ask(ur(2))
    rig.fill(commands, data)
    between()
    second = rig.ask(ur(3), after=[first] * asked)
    return first, second, lambda: rig.fill(commands, data)


@pytest.mark.parametrize("memory", ["USM", "pageable", "the adapter's"])
@pytest.mark.parametrize("asked", [False, True])
def test_what_only_the_adapter_orders_is_a_race_in_the_programs_own_memory(rig, memory, asked):
    data = {"USM": rig.usm(ur(1)), "pageable": rig.host.malloc(SIZE)}.get(memory) or rig.buffer()
    *_, fill_again = fill_twice_in_order(rig, data, asked=asked)
    fill_again()
    is_a_race = not asked and memory != "the adapter's"
    assert [(race.blame, race.details[-2]) for race in rig.races()] == [
        ("program", LUCK)
    ] * is_a_race


@pytest.mark.parametrize("excuse", ["first is own", "second is own", "no layer", "a doubt"])
def test_but_not_if_that_cannot_be_held_against_the_program(rig, excuse):
    first, second, fill_again = fill_twice_in_order(rig, rig.usm(ur(1)))
    if excuse == "no layer":
        rig.arbiter.promises = None
    elif excuse == "a doubt":
        rig.machine.doubt_races(lambda *_: "a host task may lie between them")
    else:
        rig.own_work.append(first.call if excuse == "first is own" else second.call)
    fill_again()
    assert rig.races() == []


@pytest.mark.parametrize("handed_out_again", [False, True])
def test_nor_if_the_bytes_have_changed_hands_in_between(rig, handed_out_again):
    slab = rig.buffer(1024)
    data = rig.usm(ur(1), slab)

    def between():
        rig.free(data)
        if handed_out_again:
            rig.usm(ur(1), slab)

    fill_twice_in_order(rig, data, between)[-1]()
    assert rig.races() == []


def test_a_free_after_both_is_no_excuse(rig):
    data, commands = rig.usm(ur(1)), rig.immediate(in_order=True)
    for line in (2, 3):
        rig.ask(ur(line), LAUNCH)
        rig.work(Access(data, 4, True), commands=commands)
    rig.free(data)
    assert rig.race().details[-2] == LUCK


@pytest.mark.parametrize("reader", ["the program", "the program, once told", "the adapter"])
def test_a_wait_that_only_the_adapter_made_does_not_cover_the_programs_read(rig, reader):
    data, commands = rig.usm(ur(1)), rig.immediate()
    fill = rig.ask(ur(2))
    rig.fill(commands, data)
    rig.ze.command_list_host_synchronize(commands)
    if "told" in reader:
        rig.tell(fill)
    load(rig, data, "urEnqueueUSMMemcpy" if reader == "the adapter" else "load")
    assert [race.details[2:] for race in rig.races()] == [
        (
            "shared[0].block[0] comes from urUSMSharedAlloc() at app.c:1.",
            LUCK,
            "Missing: urEventWait on the event of app.c:2, or urQueueFinish on its queue.",
        )
    ] * (reader == "the program")


def test_a_call_is_judged_as_of_now_unless_its_step_is_given(rig):
    commands, call = rig.immediate(), rig.at(ur(2))
    rig.fill(commands, rig.buffer())
    [fill] = commands.stream.tail
    before = rig.arbiter.order.step
    rig.ze.command_list_host_synchronize(commands)
    steps = before, fill.seen_at, None
    rulings = [rig.arbiter.judge(fill, call, step) for step in steps]
    assert [LUCK in ruling.evidence for ruling in rulings] == [False, True, True]


class Loop:
    """Races between the same two lines, each on bytes of its own."""

    def __init__(self, rig, by_the_host=False):
        self.rig, self.by_the_host, self.data = rig, by_the_host, rig.buffer(256)
        self.lists, self.offsets = (rig.immediate(), rig.immediate()), iter(range(256))

    def race(self, asked, times=1):
        rig = self.rig
        for _ in range(times):
            data, first = self.data + next(self.offsets), rig.ask(ur(2))
            rig.fill(self.lists[0], data, size=1)
            if self.by_the_host:
                if asked:
                    rig.tell(first)
                rig.host.touch(Call("load", None, ur(3)), [Access(data, 1, False)])
            else:
                rig.ask(ur(3), after=[first] * asked)
                rig.fill(self.lists[1], data, size=1)

    def counts(self):
        return {race.blame: race.count for race in self.rig.races()}


@pytest.mark.parametrize(("races", "rulings"), [(8, 8), (15, 8), (16, 9), (40, 10)])
def test_after_eight_repeats_only_each_power_of_two_is_judged_and_all_are_counted(
    rig, races, rulings
):
    loop = Loop(rig)
    loop.race(False, races)
    assert (loop.counts(), rig.rulings) == ({"program": races}, rulings)


@pytest.mark.parametrize("by_the_host", [False, True])
def test_an_order_that_the_adapter_keeps_losing_does_not_hide_the_programs_race(rig, by_the_host):
    loop = Loop(rig, by_the_host)
    loop.race(True, 80)
    loop.race(False)
    loop.race(True)
    assert loop.counts() == {"adapter": 81, "program": 1}


@pytest.mark.parametrize("by_the_host", [False, True])
@pytest.mark.parametrize(
    ("before", "counts"),
    [
        (10, {"program": 11, "adapter": 1}),
        (63, {"program": 64, "adapter": 1}),
        (64, {"program": 66}),
    ],
)
def test_a_lost_order_is_told_apart_among_the_first_64_races(rig, by_the_host, before, counts):
    loop = Loop(rig, by_the_host)
    loop.race(False, before)
    loop.race(True)
    loop.race(False)
    assert loop.counts() == counts


def test_repeats_with_a_doubt_and_without_are_counted_apart(rig):
    loop = Loop(rig)
    loop.race(False, 10)
    rig.machine.doubt_races(lambda *_: "a host task may lie between them")
    loop.race(False, 2)
    assert [(race.severity, race.count) for race in rig.races()] == [("error", 10), ("warning", 2)]


def test_two_stacks_that_lead_to_one_line_are_one_race(rig):
    data = rig.buffer()
    for offset, lines in [(0, (2, 3)), (8, (2, 3)), (16, (2, 4))]:
        for line in lines:
            rig.ask(sycl(line))
            rig.fill(rig.immediate(), data + offset, size=8)
    assert [race.count for race in rig.races()] == [2, 1]


def test_a_batched_command_is_first_if_it_was_asked_for_first(rig):
    data, batch = rig.buffer(), rig.regular()
    rig.ask(ur(2), is_batched=True)
    rig.fill(batch, data)
    rig.ask(ur(3))
    rig.fill(rig.immediate(), data)
    rig.submit(batch)
    assert [side.call.location.line for side in rig.race().sides] == [2, 3]


def test_a_read_is_remembered_while_a_batch_that_was_asked_for_before_it_is_held_back(rig):
    data, batch, held_back = rig.usm(ur(1)), rig.regular(), rig.arbiter.intents.held_back
    rig.ask(ur(2), is_batched=True)
    rig.fill(batch, data, size=4)
    held_back[batch.ops[0]] = None
    load(rig, data)
    load(rig, data + 8)
    held_back.clear()
    rig.submit(batch)
    assert rig.race().span == ("shared[0].block[0]", 0, 4)


@pytest.mark.parametrize("offsets", [(0, 8, 16), (16, 8, 0), (8, 0, 16)])
def test_of_several_rivals_from_one_line_the_earliest_is_told(rig, offsets):
    data = rig.buffer()
    for offset in offsets:
        rig.ask(ur(2))
        rig.fill(rig.immediate(), data + offset, size=4)
    rig.ask(ur(3))
    rig.fill(rig.immediate(), data)
    race = rig.race()
    assert (race.count, race.span) == (1, ("shared[0]", offsets[0], 4))


def test_an_overrun_that_has_its_own_finding_is_no_race_and_hides_no_other(rig):
    rig.machine.blocks.listen()
    slab = rig.buffer(1024)
    block, neighbour = rig.usm(ur(1), slab), rig.usm(ur(1), slab + SIZE)
    for line, data, size in [(2, block, SIZE + 4), (3, neighbour + 8, 4), (4, neighbour, SIZE)]:
        rig.ask(ur(line))
        rig.fill(rig.immediate(), data, size=size)
    assert [side.call.location.line for side in rig.race().sides] == [3, 4, 1]
    assert [finding.rule for finding in rig.findings] == ["USM-OUT-OF-BOUNDS", "ZE-MEM-RACE"]
