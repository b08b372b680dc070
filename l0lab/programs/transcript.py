"""Writes the calls of a replayed log as a scenario."""

from collections import Counter
from collections.abc import Callable
from enum import Enum, IntFlag
from typing import Any

from attrs import evolve

from adapter import Context, Device, NativeProperties, Ur, UrError
from adapter.api.handles import Handle
from l0lab.programs.source import Program
from l0lab.replay.logs import replay_log
from l0lab.running.child import needs_a_child
from l0lab.running.setup import Setup
from l0sim import SPIRV_MAGIC, Machine, MemoryType, Pointer, ZeEvent

_MAX_REAL_BYTES = 2**26
_MAX_PAGEABLE_BYTES = 2**64
_NOT_CALLS = ("finish", "unfinished")
_STEMS = {"event": "e", "queue": "q"}


def transcribe_log(path: str, setup: Setup, rank: int | None) -> Program:
    """Return the calls that a replay makes, up to a hang if there is one."""
    transcript = _Transcript()
    # Intel's adapter would run in another process, out of the transcript's sight.
    own = _on_python(setup) if needs_a_child(setup) else setup
    replay_log(path, own | Setup(observers=(transcript.attach,)), rank=rank)
    return Program(transcript.lines, Setup(moves_bytes=transcript.largest <= _MAX_REAL_BYTES))


def _on_python(setup: Setup) -> Setup:
    return evolve(setup, adapter="v2" if (setup.adapter or "").endswith("v2") else "v1")


class _Transcript:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.largest = 0
        self._names: dict[object, str] = {}
        self._aliases: dict[object, list[str]] = {}
        self._numbers: Counter[str] = Counter()
        self._pageable: dict[Pointer, tuple[str, int]] = {}
        self._size = 0
        self._context: Context | None = None

    def attach(self, machine: Machine, ur: Ur) -> None:
        for method in dir(Ur):
            if not method.startswith("_") and method not in _NOT_CALLS:
                setattr(ur, method, self._recording(method, getattr(ur, method)))

    def _recording(self, method: str, call: Callable[..., Any]) -> Callable[..., Any]:
        def record(*args: Any, **options: Any) -> Any:
            self._size = self._extent(method, [a for a in args if type(a) is int])
            self.largest = max(self.largest, self._size * ("kernel" not in method))
            text = self._call(method, args, options)
            try:
                result = call(*args, **options)
            except UrError:
                raise
            except BaseException:
                self.lines.append(text)
                raise
            self._write(method, text, result)
            return result

        return record

    def _extent(self, method: str, numbers: list[int]) -> int:
        """Return how many bytes a call with these integer arguments can reach."""
        return max(numbers[:-1]) * numbers[-1] if method.endswith("2d") else max(numbers, default=0)

    def _call(self, method: str, args: tuple[Any, ...], options: dict[str, Any]) -> str:
        given = [self._text(arg) for arg in args]
        if method.endswith("_release") and len(aliases := self._aliases.get(args[0], [])) > 1:
            given = [aliases.pop(0)]
        given += [f"{name}={self._text(value)}" for name, value in options.items() if value]
        if given[:1] == ["sim.context"] and len(given) == len(args):
            if method == "queue_create":
                return f"sim.queue({', '.join(_trimmed([given[2], given[1]]))})"
            if method.startswith("usm_") and method.endswith("_alloc"):
                kind = method.split("_")[1]
                return f"sim.usm({', '.join(_trimmed([repr(kind), given[-1], *given[1:-1]]))})"
        return f"ur.{method}({', '.join(given)})"

    def _write(self, method: str, text: str, result: Any) -> None:
        if method == "device_get":
            self._names |= {device: f"sim.devices[{n}]" for n, device in enumerate(result)}
        elif method == "device_partition":
            self._names |= {tile: f"{text}[{n}]" for n, tile in enumerate(result)}
        elif isinstance(result, Context) and not (self._context and self._context.held):
            # Contexts that follow one another become one, whose objects `sim` looks after.
            self._context = result
            self._names[result] = "sim.context"
        elif text.endswith("(sim.context)") and method.startswith("context_"):
            return
        elif "_get_info" in method or not (outputs := self._outputs(method, result)):
            self.lines.append(text)
        else:
            self.lines.append(f"{outputs} = {text}")

    def _outputs(self, method: str, result: Any) -> str:
        if isinstance(result, tuple):
            return ", ".join(self._outputs(method, each) or "_" for each in result)
        if isinstance(result, Handle):
            name = self._names[result] = self._fresh(_STEMS.get(result.kind, result.kind))
            # v1 may hand out an event again, and another adapter would need both released.
            aliases = self._aliases[result] = (
                self._aliases.get(result, []) if result.held > 1 else []
            )
            aliases.append(name)
            return name
        if isinstance(result, Pointer | ZeEvent):
            name = self._names[result] = self._fresh(
                "m" if isinstance(result, Pointer) else "native"
            )
            return name
        return ""

    def _fresh(self, stem: str) -> str:
        self._numbers[stem] += 1
        return f"{stem}{self._numbers[stem] - 1}"

    def _text(self, value: Any) -> str:
        match value:
            case list() | tuple():
                items = ", ".join(map(self._text, value))
                return f"[{items}]" if isinstance(value, list) else f"({items},)"
            case Handle() | Device() | ZeEvent():
                return self._names.get(value, "None")
            case Pointer():
                return self._pointer(value)
            case IntFlag():
                return " | ".join(f"{type(value).__name__}.{flag.name}" for flag in value) or "0"
            case Enum():
                return f"{type(value).__name__}.{value.name}"
            case bytes():
                return "SPIRV_MAGIC" if value == SPIRV_MAGIC else f"bytes({len(value)})"
            case NativeProperties():
                return repr(value)
        return "lambda: None" if callable(value) else repr(value)

    def _pointer(self, pointer: Pointer) -> str:
        if pointer in self._names:
            return self._names[pointer]
        if pointer.allocation.type is not MemoryType.UNKNOWN:
            return f"{self._names[Pointer(pointer.allocation)]} + {pointer.offset}"
        name, size = self._pageable.get(pointer, ("", 0))
        if size < self._size or not name:
            name, size = self._pageable[pointer] = (
                self._fresh("m"),
                min(self._size, _MAX_PAGEABLE_BYTES),
            )
            self.lines.append(f"{name} = sim.host.malloc({size})")
        return name


def _trimmed(arguments: list[str]) -> list[str]:
    """Leave out the trailing arguments that are defaults."""
    while arguments and arguments[-1] in ("sim.devices[0]", "0"):
        arguments.pop()
    return arguments
