"""Writes the calls that a log or a script makes as a scenario, which holds none of its code."""

import inspect
import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from adapter import Context, Device, EventStatus, QueueInfo, Ur, UrError
from adapter.api.handles import Handle
from adapter.contract.records import QUERIES
from adapter.ur.functions import METHODS, RELEASED_BY, RETAINED_BY
from l0lab.programs.blocks import Block
from l0lab.programs.interception import NOT_CALLS, inside_a_call, intercept, intercept_faults
from l0lab.programs.source import Program
from l0lab.programs.spelling import Spelling
from l0lab.results.run import Run
from l0lab.running import rules
from l0lab.running.child import in_child_if_needed
from l0lab.running.setup import Setup
from l0sim import Lock, Machine, Pointer, Thread, ZeDevice, ZeError, ZeResult

__tracebackhide__ = True

_MAX_REAL_BYTES = 2**26
_MAX_STATEMENTS = 500_000
_GIVE_NOTHING_NEW = {"join", *(name for name, each in METHODS.items() if each.role in QUERIES)}
_USM_KINDS = {"usm_host_alloc": "host", "usm_device_alloc": "device", "usm_shared_alloc": "shared"}
_MAY_FAIL = "with suppress(UrError, ZeError):\n    "


def transcribe(
    run: Callable[[Setup], Run], setup: Setup, *, only_ur: bool = False, literal: bool = False
) -> tuple[Run, Program | None]:
    """Return `run(setup)`, and the calls that it made up to a hang or a crash if there was one.

    Unless it is `literal`, `sim` looks after the context, the queues and USM, which is shorter.
    There is no program if the calls are too many, or if one has arguments that cannot be written.
    """

    def record(setup: Setup) -> tuple[Run, Program | None]:
        transcript = _Transcript(only_ur, literal)
        result = run(setup | Setup(observers=(transcript.attach,)))
        return result, transcript.program(result)

    result = in_child_if_needed(record, setup)
    return (result, None) if isinstance(result, Run) else result


class _Transcript:
    def __init__(self, only_ur: bool, literal: bool) -> None:
        self._only_ur = only_ur
        self._literal = literal
        self._main = Block("scenario")
        self._blocks: dict[Thread, Block] = {}
        """The program's threads, while they run its own code."""
        self._block = self._main
        self._spell = Spelling(self._write)
        self._held: dict[Handle, list[str]] = {}
        """A name for each reference that `sim` does not look after."""
        self._context: Context | None = None
        self._largest = self._statements = 0
        self._failed: tuple[Block, int] | None = None
        self._has_given_up = False

    def attach(self, machine: Machine, ur: Ur) -> None:
        self._machine = machine
        self._blocks[machine.host.current_thread] = self._main
        intercept(machine, ur, self.record, self._only_ur)
        intercept_faults(machine, self._with_a_fault)

    @contextmanager
    def _with_a_fault(self, spec: str) -> Iterator[None]:
        """The statements have no nesting, so the block is entered and left by hand."""
        name, block = (
            self._spell.fresh("fault"),
            self._blocks.get(self._machine.host.current_thread),
        )
        statements = block.statements if block else []
        statements += f"{name} = sim.machine.faults.during({spec!r})", f"{name}.__enter__()"
        try:
            yield
        finally:
            statements.append(f"{name}.__exit__(None, None, None)")

    def program(self, run: Run) -> Program | None:
        if self._has_given_up:
            return None
        if self._failed and any(error.rule == rules.CALL_FAILED.id for error in run.errors):
            block, index = self._failed
            block.statements[index] = str(block.statements[index]).removeprefix(_MAY_FAIL)
        if not self._machine.ran_to_its_end:
            # Where it goes on, it must not leak what the program had no time to release.
            self._main.statements += ["sim.machine.join_threads()"] * (
                len(list(self._main.walk())) > 1
            )
            self._main.statements += [
                f"ur.{RELEASED_BY[handle.kind]}({name})"
                for handle, names in reversed(self._held.items())
                for name in names
            ]
        moves_bytes = not self._only_ur or self._largest <= _MAX_REAL_BYTES
        return Program(self._main.render(), Setup(moves_bytes=moves_bytes))

    def record(self, part: str, method: str, call: Any, /, *args: Any, **options: Any) -> Any:
        with inside_a_call(self._blocks, self._machine.host.current_thread) as block:
            if block is None or method in NOT_CALLS or self._has_given_up:
                return call(*args, **options)
            return self._record(block, part, method, call, args, options)

    def _record(
        self, block: Block, part: str, method: str, call: Any, args: Any, options: dict[str, Any]
    ) -> Any:
        self._block = block
        try:
            given = [
                self._traced(each) for each in ([partial(*args)] if method == "spawn" else args)
            ]
            named = {name: self._traced(each) for name, each in options.items()}
            text = self._call(part, method, call, given, named)
            args, options = given, named
        except Exception:
            self._has_given_up = True
        if self._has_given_up:
            # The call itself says what is wrong with its arguments.
            return call(*args, **options)
        try:
            result = call(*args, **options)
        except (UrError, ZeError):
            self._failed = block, len(block.statements)
            block.statements.append(_MAY_FAIL + text)
            raise
        except BaseException:
            block.statements.append(f"ur.event_release({text})" if options.get("event") else text)
            raise
        self._block = block
        if isinstance(result, Lock):
            self._write(f"{(name := self._spell.fresh('lock'))} = {text}")
            return _RecordedLock(result, partial(self.record, name))
        self._note(part, method, text, args, result)
        return result

    def _traced(self, value: Any) -> Any:
        """Return `value`, unless it is a function. The calls of that go to a block of their own."""
        if not callable(value):
            return value
        block, runs = Block(self._spell.fresh("work")), itertools.count()
        self._block.statements.append(block)

        def traced() -> object:
            thread = self._machine.host.current_thread
            self._blocks[thread] = Block("a repeat") if next(runs) else block
            return value()

        self._spell.call_it(traced, block.name)
        return traced

    def _write(self, statement: str) -> None:
        self._statements += 1
        self._has_given_up |= self._statements > _MAX_STATEMENTS
        self._block.statements.append(statement)

    def _call(self, part: str, method: str, call: Any, args: Any, options: dict[str, Any]) -> str:
        parameters = _parameters_of(call.__func__)
        numbers = [each for each in args if type(each) is int]
        is_2d = "height" in parameters and len(numbers) > 1
        reach = max(numbers[:-1]) * numbers[-1] if is_2d else max(numbers, default=0)
        self._spell.reach = reach
        self._largest = max(self._largest, reach * ("kernel" not in parameters))
        given = [self._spell(each) for each in args]
        if args and isinstance(args[0], Handle) and (names := self._held.get(args[0])):
            # v1 may hand out an event again, and another adapter would need both released.
            if method == RELEASED_BY[args[0].kind]:
                given = [names.pop(0)]
            elif method == RETAINED_BY.get(args[0].kind):
                names.append(given[0])
        given += [
            f"{name}={self._spell(value)}"
            for name, value in options.items()
            if name not in parameters or not _is_default(value, parameters[name].default)
        ]
        if given[:1] == ["sim.context"] and len(given) == len(args):
            if method == "queue_create":
                return f"sim.queue({', '.join(_trimmed([[*given, '0'][2], given[1]]))})"
            if kind := _USM_KINDS.get(method):
                return f"sim.usm({', '.join(_trimmed([repr(kind), given[-1], *given[1:-1]]))})"
        return f"{part}.{method}({', '.join(given)})"

    def _note(self, part: str, method: str, text: str, args: Any, result: Any) -> None:
        if (part, method) == ("ur", "device_get"):
            for number, device in enumerate(result):
                self._spell.call_it(device, f"sim.devices[{number}]")
        elif method == "context_create" and self._can_be_sims(result):
            # Contexts that follow one another become one, whose objects `sim` looks after.
            self._context = result
            self._spell.call_it(result, "sim.context")
        elif text in ("ur.context_retain(sim.context)", "ur.context_release(sim.context)"):
            return
        elif loop := _polling_loop(method, text, args, result):
            while self._block.statements[-1:] == [text]:
                self._block.statements.pop()
            self._write(loop)
        elif method in _GIVE_NOTHING_NEW or not (names := self._name(result, text)):
            self._write(text)
        else:
            self._write(f"{names} = {text}")

    def _can_be_sims(self, context: object) -> bool:
        is_free = not (self._literal or (self._context and self._context.held))
        return is_free and isinstance(context, Context)

    def _name(self, result: Any, text: str) -> str:
        """Return what an assignment of `result` has on its left, if it is anything to keep."""
        spell = self._spell
        if type(result) is tuple:
            names = [self._name(each, text) for each in result]
            return ", ".join(name or "_" for name in names) * any(names)
        if isinstance(result, list) and any(isinstance(d, Device | ZeDevice) for d in result):
            name = spell.fresh("devices")
            for number, device in enumerate(result):
                spell.call_it(device, f"{name}[{number}]")
            return name
        if isinstance(result, Handle):
            name = spell.call_it(result, spell.fresh(result.kind))
            if not text.startswith("sim."):
                self._held[result] = [*(self._held.get(result, []) * (result.held > 1)), name]
            return name
        stems = {Pointer: "m", Thread: "thread", Device: "device", ZeDevice: "device"}
        stem = next((stem for kind, stem in stems.items() if isinstance(result, kind)), None)
        if stem is None and hasattr(result, "destroyed_by"):
            stem = f"ze_{result.kind}"
        return spell.call_it(result, spell.fresh(stem)) if stem else ""


class _RecordedLock:
    def __init__(self, lock: Lock, record: Callable[..., Any]) -> None:
        self.acquire = partial(record, "acquire", lock.acquire)
        self.release = partial(record, "release", lock.release)
        self._lock = lock

    def __getattr__(self, name: str) -> Any:
        return getattr(self._lock, name)

    def __repr__(self) -> str:
        return repr(self._lock)

    def __enter__(self) -> object:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()


@cache
def _parameters_of(method: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(method).parameters


def _polling_loop(method: str, text: str, args: Any, result: object) -> str | None:
    """A query that told of finished work becomes a loop, as fewer calls will change the timing."""
    if result is EventStatus.COMPLETE:
        return f"while {text} != EventStatus.COMPLETE:\n    pass"
    if method == "queue_get_info" and args[1:] == [QueueInfo.EMPTY] and result:
        return f"while not {text}:\n    pass"
    if method in ("event_query_status", "fence_query_status") and result is ZeResult.SUCCESS:
        return f"while {text} != ZeResult.SUCCESS:\n    pass"
    return None


def _is_default(value: Any, default: Any) -> bool:
    is_plain = value is None or isinstance(value, int | list | tuple)
    return is_plain and (value == default or not (value or default))


def _trimmed(arguments: list[str]) -> list[str]:
    """Leave out the trailing arguments that are defaults."""
    while arguments and arguments[-1] in ("sim.devices[0]", "0"):
        arguments.pop()
    return arguments
