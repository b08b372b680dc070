"""Objects and bytes over time."""

import pytest
from cli_rig import l0sim, report

STORY = """\
def scenario(sim):
    ur, queue, held = sim.ur, sim.queue(), []
    for _ in range({rounds}):
        memory = ur.usm_host_alloc(sim.context, {size})
        held.append((memory, ur.enqueue_usm_fill(queue, memory, b"*", 8, event=True)))
        ur.queue_finish(queue)
        if len(held) == {limit}:
            let_go(sim, held)
    let_go(sim, held)

def let_go(sim, held):
    while held:
        memory, event = held.pop()
        sim.ur.event_release(event), sim.ur.usm_free(sim.context, memory)
"""


def script(folder, rounds=200, size=100, limit=0):
    (folder / "s.py").write_text(STORY.format(rounds=rounds, size=size, limit=limit))
    return "run", "s.py"


def series(data, *key):
    return next(
        each for each in data["live"] if (each["holder"], each["kind"], each["unit"]) == key
    )


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_a_leak_that_balances_is_information(here, adapter):
    words = *script(here), "--adapter", adapter
    status, data = report(*words)
    assert (status, data["verdict"], report(*words)[1]) == (0, "clean", data)
    own = series(data, "program", "usm", "bytes")
    assert (own["peak"], own["at_end"], max(own["samples"])) == (20_000, 0, 20_000)
    assert [(each["amount"], each["place"]) for each in own["made_by"]] == [(20_000, "s.py:4")]
    assert series(data, "driver", "allocation", "bytes")["peak"] >= 20_000
    counts = [each for each in data["live"] if each["holder"] == "driver"]
    peaks = {each["kind"]: each["peak"] for each in counts if each["unit"] == "objects"}
    assert peaks == data["peak_live"]
    text = l0sim(*words, "--html", "out.html").output
    assert "200 made by urEnqueueUSMFill at s.py:5" in text
    page = (here / "out.html").read_text()
    assert (page.count("<svg"), "What piled up" in page) == (len(data["live"]), True)


@pytest.mark.parametrize(
    ("story", "piles"),
    [
        ({"limit": 1}, []),
        ({"rounds": 600, "limit": 120}, []),
        ({"rounds": 30}, []),
        ({"rounds": 30, "size": 2**23}, ["usm", "usm"]),
    ],
    ids=["steady", "sawtooth", "little", "few but large"],
)
def test_only_much_that_keeps_rising_has_piled_up(here, story, piles):
    _, data = report(*script(here, **story))
    assert [each["kind"] for each in data["live"] if each["piles_up"]] == piles
