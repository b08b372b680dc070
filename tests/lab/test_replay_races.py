"""A race in a log is lowered to a warning only by something that could order its two commands."""

import pytest
from log_rig import DATA, NULL, STACK, Log, replay_text

from l0lab import Setup, replay_log


class Story(Log):
    """Two fills of one block on two queues, and a bystander on a third."""

    def __init__(self):
        super().__init__()
        self.first, self.second, self.third = self.queue(), self.queue(), self.queue()
        self.memory = self.usm()
        self.unrelated = self.fill(self.third, self.usm())
        self.waited = []

    def native_event(self, event):
        self.make("EventGetNativeHandle", "phNativeEvent", hEvent=event)

    def native_queue(self, queue):
        self.make("QueueGetNativeHandle", "phNativeQueue", hQueue=queue, pDesc=NULL)

    def callback(self, event):
        self.call("EventSetCallback", hEvent=event, execStatus="UR_EXECUTION_INFO_COMPLETE")

    def imported(self):
        given = {"hNativeEvent": "0x10", "hContext": self.context, "pProperties": STACK}
        event = self.make("EventCreateWithNativeHandle", "phEvent", **given)
        return self.own(event, "EventRelease", "hEvent")

    def overlap(self, one, other):
        one()
        other()
        self.lines[-3], self.lines[-2] = self.lines[-2], self.lines[-3]

    def getter(self):
        self.call("DeviceGetInfo", hDevice=self.device)

    def follower(self, queue, event):
        return self.enqueue("EventsWait", queue, [event])


BETWEEN = {
    "nothing": (lambda s, e: None, "error"),
    "a wait": (lambda s, e: s.waited.append(e), None),
    "the native handle of its event": (lambda s, e: s.native_event(e), "warning"),
    "that of a later event": (lambda s, e: s.native_event(s.follower(s.third, e)), "warning"),
    "that of an unrelated event": (lambda s, e: s.native_event(s.unrelated), "error"),
    "that of its queue": (lambda s, e: s.native_queue(s.first), "warning"),
    "that of the other queue": (lambda s, e: s.native_queue(s.second), "warning"),
    "that of an unrelated queue": (lambda s, e: s.native_queue(s.third), "error"),
    "a callback on it": (lambda s, e: s.callback(e), "warning"),
    "a callback on another": (lambda s, e: s.callback(s.unrelated), "error"),
    "a wait for an imported event": (lambda s, e: s.waited.append(s.imported()), "warning"),
    "an import that it ignores": (lambda s, e: s.imported(), "error"),
    "a host task after it": (lambda s, e: s.enqueue("HostTaskExp", s.first), "warning"),
    "a host task elsewhere": (lambda s, e: s.enqueue("HostTaskExp", s.third), "error"),
    "two overlapping getters": (lambda s, e: s.overlap(s.getter, s.getter), "error"),
    "an unknown event": (lambda s, e: s.call("EventRelease", hEvent="0x20"), "error"),
}


def severities(folder, story, adapter="v2"):
    run = replay_text(folder, story.end(), adapter=adapter)
    return [found.severity for found in run.findings if found.rule == "ZE-MEM-RACE"]


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("name", BETWEEN)
def test_what_comes_between_the_two_commands(name, adapter, tmp_path):
    act, severity = BETWEEN[name]
    story = Story()
    act(story, story.fill(story.first, story.memory))
    story.fill(story.second, story.memory, story.waited)
    assert severities(tmp_path, story, adapter) == [severity] * bool(severity)


@pytest.mark.parametrize("name", BETWEEN)
def test_nothing_that_comes_after_them_orders_them(name, tmp_path):
    story = Story()
    event = story.fill(story.first, story.memory)
    story.fill(story.second, story.memory)
    BETWEEN[name][0](story, event)
    assert severities(tmp_path, story) == ["error"]


@pytest.mark.parametrize(("queue", "severity"), [("first", "warning"), ("third", "error")])
def test_a_finish_that_overlaps_the_first_command_may_have_covered_it(queue, severity, tmp_path):
    story = Story()
    story.overlap(
        lambda: story.call("QueueFinish", hQueue=getattr(story, queue)),
        lambda: story.fill(story.first, story.memory),
    )
    story.fill(story.second, story.memory)
    assert severities(tmp_path, story) == [severity]


def test_a_doubtful_race_does_not_lower_a_certain_one(tmp_path):
    story = Story()
    story.native_event(story.fill(story.first, story.memory))
    for queue in (story.second, story.first):
        story.fill(queue, story.memory)
    assert severities(tmp_path, story) == ["warning", "error"]


def test_races_on_two_blocks_are_two_findings_and_repeats_are_one(tmp_path):
    story = Story()
    for memory in (story.memory, story.usm()) * 3:
        story.wait(story.fill(story.first, memory), story.fill(story.second, memory))
    assert severities(tmp_path, story) == ["error"] * 2


def test_a_native_handle_taken_after_all_work():
    run = replay_log(DATA / "race-native.log.gz", Setup(adapter="v1"))
    assert [error.rule for error in run.errors] == ["ZE-MEM-RACE"] * 2
