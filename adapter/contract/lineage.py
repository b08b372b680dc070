"""The order that UR promises besides that of wait lists, queues and barriers, and its limits."""

from collections import defaultdict

from attrs import define, field

from adapter.api.handles import CommandBuffer
from adapter.contract.records import Record
from l0sim import Call, Intent, Machine, Pointer, Stack

_WAYS_ROUND = frozenset(
    {
        "urEventGetNativeHandle",
        "urEventSetCallback",
        "urQueueGetNativeHandle",
        "urQueueCreateWithNativeHandle",
        "urEnqueueNativeCommandExp",
    }
)
"""After these, the program can wait for work, or hold it back, with no call of UR's."""
_SPARE = 16


@define
class _Recording:
    count: int = 0
    last: Intent | None = None
    by_sync_point: dict[int, Intent] = field(factory=dict)
    is_vague: bool = False
    """Whether we missed what one of its commands follows."""


class Lineage:
    def __init__(self, machine: Machine) -> None:
        self.recording: dict[Call, Intent] = {}
        """The calls that are appending to a command buffer, and their places in it."""
        self._arbiter, self._intents = machine.arbiter, machine.arbiter.intents
        self._scheduler = machine.scheduler
        self._latest: dict[CommandBuffer | Pointer, Intent] = {}
        """The execution of each command buffer, and the ordered free of each block."""
        self._limit = _SPARE
        self._recordings: defaultdict[CommandBuffer, _Recording] = defaultdict(_Recording)

    def note_other_call(self, record: Record) -> None:
        function = record.call.function
        if function in _WAYS_ROUND:
            self._intents.unbind(f"{function} has let the program wait without UR")
        elif function == "urDeviceWaitExp":
            self._intents.loosen()

    def note_end_of_memory(self, _: object) -> None:
        """UR's free or last release waits for the commands on that memory. SYCL's does not."""
        call = self._scheduler.current.call
        where = call and call.where
        if not (where.through_sycl if isinstance(where, Stack) else self._arbiter.reads_a_sycl_log):
            self._intents.loosen()

    def note_execution(self, commands: CommandBuffer, intent: Intent) -> None:
        self._imply(intent, commands, "the previous run of that command buffer")
        self._keep(commands, intent)

    def note_free(self, start: Pointer, intent: Intent) -> None:
        self._keep(start, intent)

    def note_allocation(self, start: Pointer, intent: Intent) -> None:
        self._imply(intent, start, "which freed the memory that it returned")

    def begin_recording(self, record: Record) -> None:
        commands, points = record.subject, record.sync_points
        recording = self._recordings[commands]
        if commands.in_order:
            links = [*filter(None, [recording.last])]
        else:
            links = [*filter(None, map(recording.by_sync_point.get, points or ()))]
            recording.is_vague |= points is None or len(links) < len(points)
        if not recording.is_vague:
            intent = self.recording[record.call] = recording.last = Intent()
            intent.among, intent.call, intent.links = self._intents, record.call, links
            intent.queue, intent.began_at, intent.began_turn = commands, 0, recording.count
            intent.in_order = intent.covers_queue = commands.in_order
            intent.turn = recording.count = recording.count + 1

    def end_recording(self, record: Record) -> None:
        intent = self.recording.pop(record.call, None)
        if record.error is not None:
            self._recordings[record.subject].is_vague = True
        elif intent and record.result is not None:
            self._recordings[record.subject].by_sync_point[record.result] = intent

    def forget(self, commands: CommandBuffer) -> None:
        self._recordings.pop(commands, None)
        if latest := self._latest.pop(commands, None):
            # As with a queue, programs rely on the last release to wait.
            self._intents.loosen([latest])

    def _keep(self, key: CommandBuffer | Pointer, intent: Intent) -> None:
        self._latest[key] = intent
        if len(self._latest) > self._limit:
            live = self._intents.live
            self._latest = {key: each for key, each in self._latest.items() if each.call in live}
            self._limit = 2 * len(self._latest) + _SPARE

    def _imply(self, intent: Intent, key: CommandBuffer | Pointer, why: str) -> None:
        if earlier := self._latest.pop(key, None):
            intent.links, intent.implied = [*intent.links, earlier], (earlier.call, why)
