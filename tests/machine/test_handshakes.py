"""The host at a kernel's atomic, and a race that reads the same whichever side is told first."""

import pytest
from finding_rig import in_full
from ze_rig import Rig

from l0sim import Call, KernelCode, Location, Span, Touch
from l0sim.device.memory import Access


class Line:
    base = None

    def __init__(self, host_may_join=False):
        self.host_may_join = host_may_join

    def line_at(self, offset):
        return Location("app.cpp", 100 + offset)


def launch(rig, *accesses, commands=None):
    code = KernelCode("work", touches=lambda _: accesses)
    rig.launch(commands or rig.immediate(), code, accesses[0].pointer)


def flag_at(pointer, system=True, writes=True):
    return Access(pointer, 4, writes, atomic=True, origin=Line(system))


def severities(rig):
    rig.ze.device_synchronize(rig.device)
    return [finding.severity for finding in rig.findings]


@pytest.mark.parametrize("system", [False, True])
def test_the_host_may_join_an_atomic_of_system_scope(rig, system):
    launch(rig, flag_at(flag := rig.buffer(), system))
    rig.host.read(flag, 4)
    assert severities(rig) == ["error"] * (not system)


def test_a_copy_may_not(rig):
    launch(rig, flag_at(flag := rig.buffer()))
    rig.copy(rig.immediate(), rig.buffer(), flag)
    assert severities(rig) == ["error"]


@pytest.mark.parametrize(
    ("schedule", "by_an_earlier_kernel"), [("lazy", False), ("eager", False), ("eager", True)]
)
@pytest.mark.parametrize(("flag_first", "severity"), [(True, "warning"), (False, "error")])
def test_what_it_reads_next_may_be_a_message(schedule, by_an_earlier_kernel, flag_first, severity):
    rig = Rig(schedule)
    commands, data, flag = rig.immediate(in_order=True), rig.buffer(), rig.buffer()
    accesses = [Access(data, 4, True), flag_at(flag)]
    if by_an_earlier_kernel:
        launch(rig, accesses.pop(0), commands=commands)
    launch(rig, *accesses, commands=commands)
    for pointer in (flag, data) if flag_first else (data, flag):
        rig.host.read(pointer, 4)
    assert severities(rig) == [severity]


def test_but_not_from_an_unrelated_kernel(rig):
    data, flag = rig.buffer(), rig.buffer()
    launch(rig, Access(data, 4, True))
    launch(rig, flag_at(flag))
    rig.host.read(flag, 4)
    rig.host.read(data, 4)
    assert severities(rig) == ["error"]


def test_so_may_what_it_wrote_before_it_raised_a_flag():
    rig = Rig("lazy")
    data, flag = rig.buffer(), rig.buffer()
    launch(rig, Access(data, 4, False), flag_at(flag, writes=False))
    rig.host.write(data, b"data")
    rig.host.write(flag, b"\1")
    assert severities(rig) == ["warning"]


def race_across_two_blocks(schedule):
    rig = Rig(schedule)
    slab = rig.buffer(1024)
    for start in (0, 64):
        (slab + start).hand_out(64, Call("urUSMSharedAlloc", None, ("app.py", start)))
    launch(rig, Access(slab + 60, 16, True, origin=Line()))
    rig.host.read(slab + 72, 8)
    rig.ze.device_synchronize(rig.device)
    [finding] = rig.findings
    return finding


def test_a_race_names_the_shared_bytes_their_block_and_the_line_inside_the_kernel():
    early, late = map(race_across_two_blocks, ("eager", "lazy"))
    assert list(in_full(early)) == list(in_full(late))
    assert late.span == Span("shared[0].block[1]", 8, 4)
    assert [side.touch for side in late.sides] == [
        Touch("kernel", True, kernel="work", line=Location("app.cpp", 172)),
        Touch("host", False),
        None,
    ]
    assert late.sides[-1].call.location.line == 64


def test_each_line_of_the_hosts_is_a_finding_and_its_repeats_are_counted(rig):
    launch(rig, Access(data := rig.buffer(), 64, True))
    rig.host.read(data, 4)
    rig.host.read(data + 8, 4)
    assert severities(rig) == ["error", "error"]
