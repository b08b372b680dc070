"""Writes one thread of a generated program, adding the waits that keep it free of races."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

from l0lab.programs.order import EventModel, MemoryModel, QueueModel, RecordingModel, Touch, union

T = TypeVar("T")


class Dice:
    """Built on the one method of `Random` whose sequence Python promises to keep."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed).random
        self._numbers: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)

    def below(self, limit: int) -> int:
        return int(self._random() * limit)

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def name(self, stem: str) -> str:
        return f"{stem}{next(self._numbers[stem])}"


class Writer:
    def __init__(
        self,
        dice: Dice,
        features: frozenset[str],
        queues: list[QueueModel],
        memory: list[MemoryModel],
    ) -> None:
        self.dice = dice
        self.features = features
        self.queues = queues
        self.memory = memory
        self.machine = "pvc"
        self.env: dict[str, str] = {}
        """The adapter's variables."""
        self.events: list[EventModel] = []
        self.recordings: list[RecordingModel] = []
        self.lines: list[str] = []
        self.last_lines: list[str] = []
        """What gives back the objects that live until every queue is finished."""
        self.seen = 0
        """The commands that the host has waited for."""
        self._next_command = 1

    def enqueue(
        self,
        queue: QueueModel,
        call: str,
        touch: Touch,
        *,
        may_block: bool = False,
        covers_queue: bool = False,
        output: str | None = None,
        gives_event: bool = False,
    ) -> EventModel:
        """Write `ur.<call>`, whose brackets are still open. Return what the command covers.

        With `covers_queue` it gets no wait list. `output` names a result beside the event.
        """
        dice = self.dice
        usable = [event for event in self.events if event.device in (None, queue.device)]
        count = 0 if covers_queue or not usable else dice.pick((0, 0, 0, 1, 1, 2))
        wait = [dice.pick(usable) for _ in range(count)]
        follows = queue.commands if covers_queue else queue.floor
        for event in reversed(usable):
            known = self.seen | follows | union(event.covers for event in wait)
            if touch.conflicts() & ~known & event.covers:
                wait.append(event)
        follows |= union(event.covers for event in wait)
        self.await_commands(touch.conflicts() & ~follows)
        command, self._next_command = self._next_command, self._next_command << 1
        touch.record(command)
        done = EventModel(dice.name("e"), follows | command, queue, has_times=queue.profiling)
        queue.commands |= done.covers
        if queue.in_order:
            queue.floor = done.covers
        if may_block and dice.chance(0.25):
            call += ", blocking=True"
            self.seen |= done.covers
        if wait:
            call += f", wait=[{', '.join(event.name for event in dict.fromkeys(wait))}]"
        targets = [output, "_"] if output else []
        if gives_event or dice.chance(0.6):
            call += "" if gives_event else ", event=True"
            targets[1:] = [done.name]
            self.events.append(done)
        self.lines.append(f"{', '.join(targets)} = " * bool(targets) + f"ur.{call})")
        return done

    def await_commands(self, commands: int) -> None:
        """Make the host wait for `commands`, by an event where it holds one."""
        for event in reversed(self.events):
            if commands & ~self.seen & event.covers:
                self.wait([event])
        for queue in self.queues:
            if commands & ~self.seen & queue.commands:
                self.finish(queue)

    def wait(self, events: list[EventModel]) -> None:
        self.lines.append(f"ur.event_wait([{', '.join(event.name for event in events)}])")
        self.seen |= union(event.covers for event in events)

    def finish(self, queue: QueueModel) -> None:
        self.lines.append(f"ur.queue_finish({queue.name})")
        self.seen |= queue.commands

    def release(self, event: EventModel) -> None:
        self.lines.append(f"ur.event_release({event.name})")
        event.references -= 1
        if not event.references:
            self.events.remove(event)

    def release_all(self) -> None:
        while self.events:
            self.release(self.dice.pick(self.events))
