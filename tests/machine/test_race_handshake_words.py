"""Why a meeting of the host and a kernel makes a race a warning, and for how long it does."""

import pytest
from layer_rig import KernelLine, Layer

from l0sim.device.memory import Access

HAD_READ = (
    "This is a warning, as the host had read an atomic of a kernel's, which may have said it was "
    "done."
)
THEN_WROTE = (
    "This is a warning, as the host then wrote an atomic of a kernel's, which that may have waited "
    "for."
)
ERROR = "Missing: a host wait for its list or queue."


def flag_at(pointer):
    return Access(pointer, 4, True, atomic=True, origin=KernelLine(host_may_join=True))


@pytest.mark.parametrize(
    ("steps", "last"),
    [
        ("read data", HAD_READ),
        ("read data other", HAD_READ),
        ("data write", THEN_WROTE),
        ("data read write", THEN_WROTE),
        ("data read", ERROR),
    ],
)
def test_the_warning_says_which_way_the_message_may_have_gone(steps, last):
    rig = Layer()
    data, flag = rig.buffer(), rig.buffer()
    places = {"data": data, "read": flag, "other": rig.buffer()}
    rig.work(Access(data, 4, True), flag_at(flag), flag_at(places["other"]))
    for step in steps.split():
        if step == "write":
            rig.host.write(flag, b"\1")
        else:
            rig.host.read(places[step], 4)
    assert rig.race().details[-1] == last


@pytest.mark.parametrize(("waiter_first", "last"), [(True, THEN_WROTE), (False, ERROR)])
def test_a_flag_that_the_host_raises_later_holds_back_only_what_follows_its_kernel(
    waiter_first, last
):
    rig = Layer()
    data, flag, commands = rig.buffer(), rig.buffer(), rig.immediate(in_order=True)
    if waiter_first:
        rig.work(flag_at(flag), commands=commands)
    else:
        rig.work(flag_at(flag))
    rig.work(Access(data, 4, False), commands=commands)
    rig.host.write(data, b"data")
    rig.host.write(flag, b"\1")
    assert rig.race().details[-1] == last


@pytest.mark.parametrize(("others", "last"), [(63, HAD_READ), (64, ERROR)])
def test_the_latest_64_meetings_are_remembered(others, last):
    rig = Layer("eager")
    data, flag = rig.buffer(), rig.buffer()
    rig.work(Access(data, 4, True), flag_at(flag))
    rig.host.read(flag, 4)
    commands = rig.immediate()
    for _ in range(others):
        rig.work(flag_at(other := rig.buffer()), commands=commands)
        rig.host.read(other, 4)
    rig.host.read(data, 4)
    assert rig.race().details[-1] == last
