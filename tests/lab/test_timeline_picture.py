"""`--timeline FILE.svg`."""

from xml.etree import ElementTree

import pytest

from adapter import QueueFlag
from l0lab import Setup, run_scenario

RED = "#c62828"


@pytest.fixture
def picture_of(tmp_path):
    """Returns the texts of a scenario's picture with their colours, and how many arrows it has."""

    def picture_of(scenario, **choices):
        path = tmp_path / "timeline.SVG"
        run_scenario(scenario, Setup(adapter="v1", timeline=path, **choices))
        root = ElementTree.parse(path).getroot()
        texts = [(each.text, each.get("fill")) for each in root.findall("{*}text")]
        return texts, sum(each.get("fill") == "none" for each in root.findall("{*}path"))

    return picture_of


def fill_and_copy(waits, before=0):
    def scenario(sim):
        ur, queue = sim.ur, sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
        device, host = sim.usm("device", 2**16), sim.usm("host", 2**16)
        filled = ur.enqueue_usm_fill(queue, device, b"a", 2**16, event=True)
        for _ in range(before):
            ur.enqueue_usm_fill(queue, sim.usm("device", 8), b"b", 8)
        ur.enqueue_usm_memcpy(queue, host, device, 2**16, wait=[filled] * waits)
        ur.event_release(filled)

    return scenario


@pytest.mark.parametrize("schedule", ["timed", "eager", "lazy", "random:1"])
@pytest.mark.parametrize("before", [0, 300])
def test_both_sides_of_a_race_are_red_however_far_apart(picture_of, schedule, before):
    texts, arrows = picture_of(fill_and_copy(False, before), schedule=schedule)
    assert texts[0][0] == "error ZE-MEM-RACE"
    assert sorted(text for text, colour in texts if colour == RED and ":" not in text) == [
        "copy",
        "fill",
    ]
    assert (arrows, len(texts) < 100) == (0, True)


def test_its_twin_has_an_arrow_and_nothing_red(picture_of):
    texts, arrows = picture_of(fill_and_copy(True))
    assert (texts[0][0], arrows) == ("The first commands", 1)
    assert RED not in {colour for _, colour in texts}


def test_a_run_with_no_command_has_a_picture_and_its_text_stays_text(picture_of):
    texts, _ = picture_of(lambda sim: sim.expect(1, 2, "<script>&\x01"))
    assert texts[1][0].startswith("<script>&")
    assert picture_of(lambda sim: None)[0][0][0] == "The first commands"


def test_in_a_loop_only_the_turn_that_races_is_red(picture_of):
    def scenario(sim):
        ur, fills, copies = sim.ur, sim.queue(), sim.queue()
        arrays = [sim.usm("device", 2**16) for _ in range(40)]
        for each in arrays:
            ur.enqueue_usm_fill(fills, each, b"a", 2**16)
        ur.enqueue_usm_memcpy(copies, sim.usm("host", 2**16), arrays[0], 2**16)

    texts, _ = picture_of(scenario)
    fills = [colour for text, colour in texts if text == "fill"]
    assert (fills[0], fills.count(RED), len(fills)) == (RED, 1, 7)
