"""Tells that a schedule would only repeat a run, without making that run.

A run is fixed by the answers that its schedule gives, and a schedule's answers by the questions. So
a new schedule is asked the questions of earlier runs, for as long as it answers as one of them did.
"""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from attrs import define, field, frozen

from l0sim.core.choices import Freedom
from l0sim.core.schedule import ChosenSchedule, Schedule, parse_schedule

T = TypeVar("T")

_MOST_OF_A_RUN, _MOST_IN_ALL = 5_000, 200_000
"""Questions. A longer run is unlikely to come again."""


@frozen
class _Actor:
    number: int
    needs_waking: bool = field(default=False, eq=False)


class _Question(NamedTuple):
    freedom: Freedom
    actor: _Actor
    threads: tuple[_Actor, ...]
    is_midway: bool

    def put_to(self, schedule: ChosenSchedule) -> int:
        if self.freedom is Freedom.ORDER:
            return schedule.next_thread(self.threads, self.is_midway)
        return schedule.decide(self.freedom, self.actor, self.threads)


class Transcript:
    """What one run asks of its schedule."""

    def __init__(self, schedule: Schedule) -> None:
        self.entries: list[tuple[_Question, int]] = []
        self._numbers: dict[object, int] = {}
        if isinstance(schedule, ChosenSchedule):
            schedule.on_choice = self._note

    def _note(
        self,
        freedom: Freedom,
        actor: object,
        threads: Sequence[object],
        is_midway: bool,
        choice: int,
    ) -> None:
        if len(self.entries) < _MOST_OF_A_RUN:
            actors = self._stand_in(actor), tuple(map(self._stand_in, threads))
            self.entries.append((_Question(freedom, *actors, is_midway), choice))

    def _stand_in(self, actor: object) -> _Actor:
        number = self._numbers.setdefault(actor, len(self._numbers))
        return _Actor(number, getattr(actor, "needs_waking", False))


@define
class _Fork(Generic[T]):
    question: _Question | None = None
    outcome: T | None = None
    answers: "dict[int, _Fork[T]]" = field(factory=dict)


class Transcripts(Generic[T]):
    """Those of one program, each with what came of it."""

    def __init__(self) -> None:
        self._first: _Fork[T] = _Fork()
        self._count = 0
        self._is_repeatable = True

    def add(self, transcript: Transcript, outcome: T) -> None:
        if not 0 < len(transcript.entries) < _MOST_OF_A_RUN or self._count > _MOST_IN_ALL:
            return
        fork = self._first
        for question, answer in transcript.entries:
            self._count += fork.question is None
            fork.question = fork.question or question
            self._is_repeatable &= fork.question == question and fork.outcome is None
            fork = fork.answers.setdefault(answer, _Fork())
        self._is_repeatable &= fork.question is None
        fork.outcome = outcome

    def outcome_of(self, name: str) -> T | None:
        """Return that of the run which that schedule would repeat, if there is one.

        There is none once the program has gone two ways on the same answers.
        """
        schedule = parse_schedule(name)
        if not (self._is_repeatable and isinstance(schedule, ChosenSchedule)):
            return None
        fork: _Fork[T] | None = self._first
        while fork and fork.question:
            fork = fork.answers.get(fork.question.put_to(schedule))
        return fork.outcome if fork else None
