"""The watch on one process: answers its questions, and keeps what watching costs in bounds."""

import os
import selectors
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from l0sim.checks import rules
from l0sim.device.commands import Command
from l0sim.machine import Machine
from l0sim.native.backtraces import Backtrace
from l0sim.native.process import Fault, Process
from l0sim.native.procfs import mappings_of
from l0sim.native.watch import gaps
from l0sim.native.watch.board import PAGE, TOUCHES, Board, Question, Stop, Touch
from l0sim.native.watch.guards import Ground, Guards
from l0sim.native.watch.line import Line
from l0sim.native.watch.modules import c_library_in, copy_pointers_in
from l0sim.native.watch.pages import Span, joined, span_of
from l0sim.native.watch.quarantine import Quarantine
from l0sim.native.watch.touches import Judge

_MOST_CREDIT = 200_000
"""Faults, of some microseconds each. They are counted and not timed, to keep reports the same."""
_CREDIT_OF_A_COMMAND = 4 * TOUCHES
_FAULTS_OF_A_LOOP = 256
"""Fewer than that between two calls cost about what the calls do."""


class Watcher:
    def __init__(
        self,
        machine: Machine,
        process: Process,
        backtrace_of: Callable[[bytes], Backtrace],
        selector: selectors.BaseSelector,
        path: str,
    ) -> None:
        self.board = Board(process.addresses.arenas[0].size // PAGE)
        self.line = Line(path, selector, self._on_question)
        self.guards = Guards(self.board, process.addresses, machine)
        self.quarantine = Quarantine(self.guards)
        self.edges = Quarantine(self.guards)
        """The bytes just past live blocks. They have a budget of their own, as they are hotter."""
        self.judge = Judge(machine, process.addresses, self.guards, self._stack_of)
        self.is_stopped = False
        self.held_answer: Callable[[], None] | None = None
        """Ends the wait of a thread for which the device is to go on."""
        self._sight = machine.sight
        self._findings = machine.findings
        self._process = process
        self._backtrace_of = backtrace_of
        self._places: list[bytes] = []
        self._numbers: dict[bytes, int] = {}
        self._plans: dict[tuple[int, bytes], int] = {}
        self._c_library: list[range] = []
        self._credit = _MOST_CREDIT
        self._host_function: Command | None = None

    @property
    def has_undecided_touches(self) -> bool:
        """Whether the program has touched guarded pages under work whose turn has yet to come."""
        oldest = next(iter(self.guards.pending), None)
        return oldest is not None and oldest.asked_at < self.judge.latest_step

    def add_credit(self) -> None:
        self._credit = min(max(self._credit, 0) + _CREDIT_OF_A_COMMAND, _MOST_CREDIT)

    def catch_up(self) -> None:
        """Judge what the process has recorded, against what the host has seen by now."""
        if self.board.has_touches:
            self._relieve(self._judge_touches())

    def publish(self) -> None:
        if reason := self.board.stopped_for:
            self._stop(Stop(reason))
        self.judge.drop_the_decided()
        if not self.is_stopped:
            self.guards.publish()

    def let_go(self) -> None:
        answer, self.held_answer = self.held_answer, None
        if answer:
            answer()

    @contextmanager
    def running(self, host_function: Command) -> Iterator[None]:
        self.catch_up()
        self._host_function = host_function
        self.let_go()  # It may need a lock that the waiting thread holds.
        self.guards.roaming.add(host_function)
        self.publish()
        try:
            yield
            self.catch_up()
        finally:
            self._host_function = None
            self.guards.expect_no_more(host_function)

    def close(self) -> None:
        self.catch_up()
        self.publish()
        if self.has_undecided_touches:
            self._sight.miss(gaps.UNRUN)
        self.line.close()
        os.close(self.board.file)

    def _on_question(self, question: Question, number: int, data: bytes) -> None:
        match question:
            case Question.STARTED:
                if number:
                    self._stop(Stop(number))
                else:
                    self._start(data)
                self._answer()
            case Question.NEW_INSTRUCTION:
                self.line.answer(self._number_of_plan(number))
            case Question.NEW_STACK:
                self.line.answer(self._number_of_stack(data))
            case Question.CROWDED:
                races, touches = self._races_found, self._judge_touches()
                self._narrow(self._spans_of(touches), partial(self._end_a_loop, touches, races))
            case Question.OPEN:
                self.catch_up()
                spans = self._spans_of([Touch(number, 1, 0, 0)])
                self._lift(spans, gaps.OPAQUE)
                self._answer()
            case Question.ENDING:
                self.catch_up()
                self._let_the_device_go_on(lambda: None)

    def _narrow(self, spans: list[Span], then: Callable[[], None]) -> None:
        guards = self.guards
        if guards.roaming or any(guard.ground is Ground.GUESS for guard in guards.on(spans)):
            self._let_the_device_go_on(then)
        else:
            then()
            self._answer()

    def _let_the_device_go_on(self, then: Callable[[], None]) -> None:
        def answer() -> None:
            then()
            self._answer()

        self.held_answer = answer
        if self._host_function or not self.has_undecided_touches:
            self.let_go()

    def _answer(self) -> None:
        self.publish()
        self.line.answer(self._host_function is not None)

    def _judge_touches(self) -> list[Touch]:
        touches = self.board.take_touches()
        self._credit -= len(touches)
        self.guards.has_changed = True
        self.judge.take(touches, self._host_function)
        spans = self._spans_of(touches)
        for each in (self.quarantine, self.edges):
            each.charge(spans, len(touches))
        return touches

    def _relieve(self, touches: list[Touch]) -> None:
        if self._credit < 0 and len(touches) >= _FAULTS_OF_A_LOOP:
            self._lift(self._spans_of(touches), gaps.HOT)

    @property
    def _races_found(self) -> int:
        return sum(each.count for each in self._findings if each.rule == rules.MEM_RACE.id)

    def _end_a_loop(self, touches: list[Touch], races_before: int) -> None:
        """One that races would only make the same finding again."""
        if self._races_found > races_before:
            self._lift(self._spans_of(touches), gaps.RACED, wholly=True)
        else:
            self._relieve(touches)

    def _lift(self, spans: list[Span], gap: str, wholly: bool = False) -> None:
        guards = self.guards.on(spans)
        if self.guards.roaming or any(guard.ground is not Ground.FREED for guard in guards):
            self._sight.miss(gap)
        self.guards.roaming.clear()
        for guard in guards:
            self.guards.lift(guard, [guard.span] if wholly else spans)

    def _spans_of(self, touches: list[Touch]) -> list[Span]:
        base = self._process.addresses.arenas[0].address
        return joined({span_of(at - base, at - base + size) for at, size, _, _ in touches})

    def _stop(self, reason: Stop) -> None:
        self.is_stopped = True
        self._sight.miss(gaps.STOPPED[reason])

    def _number_of_stack(self, place: bytes) -> int:
        if place not in self._numbers:
            self._numbers[place] = len(self._places)
            self._places.append(place)
            self._backtrace_of(place)  # While its libraries are still loaded.
        return self._numbers[place]

    def _stack_of(self, number: int) -> Backtrace:
        return self._backtrace_of(self._places[number])

    def _start(self, memmove: bytes) -> None:
        mappings = mappings_of(self._process.pid)
        self._c_library = c_library_in(mappings)
        with suppress(Fault):
            for address in copy_pointers_in(mappings):
                self._process.write(address, memmove)

    def _number_of_plan(self, address: int) -> int:
        from l0sim.native.watch.instructions import MAX_BYTES, plan_for  # Few runs need it.

        code = b""
        with suppress(Fault):  # The next page may not exist.
            code = self._process.read(address, min(MAX_BYTES, PAGE - address % PAGE))
            code = self._process.read(address, MAX_BYTES)
        if (address, code) not in self._plans:
            plan = plan_for(code, address, any(address in each for each in self._c_library))
            self._plans[address, code] = self.board.add_plan(plan.packed())
        return self._plans[address, code]
