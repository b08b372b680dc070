"""A plain sequential reading of a generated program: each command runs the moment it is called.

It shares no code with the adapters or the device, so it can judge the bytes that they give.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from adapter import EventStatus
from l0lab.running.rules import WRONG_BYTES
from l0lab.running.runner import Scenario
from l0lab.running.sim import Sim, callers_line
from l0sim import Call, KernelCode, Pointer

__tracebackhide__ = True
Action = Callable[[], object]


class _Memory:
    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data

    def __add__(self, offset: int) -> "_Memory":
        return _Memory(self.data[offset:])


def _new(size: int) -> _Memory:
    return _Memory(np.zeros(size, np.uint8))


def _write(to: _Memory, data: bytes) -> None:
    to.data[: len(data)] = np.frombuffer(data, np.uint8)


def _fill(to: _Memory, pattern: bytes, size: int) -> None:
    _write(to, pattern * (size // len(pattern)))


def _copy(to: _Memory, source: _Memory, size: int) -> None:
    to.data[:size] = source.data[:size]


def _fill_rows(to: _Memory, pitch: int, pattern: bytes, width: int, height: int) -> None:
    data = pattern * (width * height // len(pattern))
    for row in range(height):
        _write(to + row * pitch, data[row * width : (row + 1) * width])


def _copy_rows(
    to: _Memory, pitch: int, source: _Memory, step: int, width: int, height: int
) -> None:
    for row in range(height):
        _copy(to + row * pitch, source + row * step, width)


def _copy_box(to: _Memory, source: _Memory, *layout: Any) -> None:
    """`layout` is as UR has it for a read: the source's origin and pitches come first."""
    (x, y, _), (to_x, to_y, _), (width, height, _), step, _, pitch, _ = layout
    _copy_rows(to + to_x + to_y * pitch, pitch, source + x + y * step, step, width, height)


def _write_box(buffer: _Memory, at: Any, origin: Any, region: Any, *rest: Any) -> None:
    _copy_box(buffer, rest[4], origin, at, region, *rest[2:4], *rest[:2])


def _launch(code: KernelCode, size: object, arguments: Sequence[object], *_: object) -> None:
    assert code.body is not None
    code.body(*(value.data if isinstance(value, _Memory) else value for value in arguments))


def _run_all(actions: list[Action]) -> None:
    for action in actions:
        action()


_COMMANDS: dict[str, Callable[..., object]] = {
    "usm_fill": _fill,
    "usm_memcpy": _copy,
    "usm_fill_2d": _fill_rows,
    "usm_memcpy_2d": _copy_rows,
    "mem_buffer_read": lambda buffer, offset, size, to: _copy(to, buffer + offset, size),
    "mem_buffer_write": lambda buffer, offset, size, source: _copy(buffer + offset, source, size),
    "mem_buffer_fill": lambda buffer, pattern, offset, size: _fill(buffer + offset, pattern, size),
    "mem_buffer_copy": lambda source, to, start, offset, size: _copy(
        to + offset, source + start, size
    ),
    "mem_buffer_read_rect": lambda buffer, *rest: _copy_box(rest[-1], buffer, *rest[:-1]),
    "mem_buffer_write_rect": _write_box,
    "mem_buffer_copy_rect": lambda source, to, *layout: _copy_box(to, source, *layout),
    "kernel_launch_with_args": _launch,
    "host_task": lambda task: task(),
    "graph": _run_all,
    "command_buffer": _run_all,
}


class _SequentialUr:
    """Whatever moves no bytes does nothing here."""

    def __init__(self) -> None:
        self._capture: list[Action] | None = None
        self._arguments: dict[str, list[object]] = {}
        """Those of each recorded launch, by its label."""

    def __getattr__(self, method: str) -> Callable[..., object]:
        name = method.removesuffix("_exp")
        if recorded := _COMMANDS.get(name.removeprefix("command_buffer_append_")):
            return lambda actions, *args, **_: actions.append(partial(recorded, *args))
        if command := _COMMANDS.get(name.removeprefix("enqueue_")):
            return lambda _queue, *args, **_: self._run(partial(command, *args))
        return lambda *_, **__: None

    def event_get_info(self, *_: object) -> EventStatus:
        return EventStatus.COMPLETE

    def queue_get_info(self, *_: object) -> bool:
        return True

    def mem_buffer_create(
        self, _: object, size: int, flags: int = 0, host: _Memory | None = None
    ) -> _Memory:
        return _Memory(host.data[:size].copy()) if host else _new(size)

    def mem_buffer_partition(self, buffer: _Memory, origin: int, size: int) -> _Memory:
        return buffer + origin

    def enqueue_mem_buffer_map(
        self, _: object, buffer: _Memory, flags: int, offset: int, size: int, **__: object
    ) -> tuple[_Memory, None]:
        return buffer + offset, None

    def enqueue_usm_device_alloc_exp(
        self, _: object, size: int, **__: object
    ) -> tuple[_Memory, None]:
        return _new(size), None

    enqueue_usm_shared_alloc_exp = enqueue_usm_host_alloc_exp = enqueue_usm_device_alloc_exp

    def usm_device_alloc(self, *arguments: Any) -> _Memory:
        return _new(arguments[-1])

    usm_shared_alloc = usm_host_alloc = usm_device_alloc

    def command_buffer_create_exp(self, *_: object, **__: object) -> list[Action]:
        return []

    def command_buffer_append_kernel_launch_exp(
        self,
        actions: list[Action],
        code: KernelCode,
        size: object,
        *,
        arguments: Sequence[object],
        label: str = "",
        **_: object,
    ) -> None:
        self._arguments[label] = current = list(arguments)
        actions.append(partial(_launch, code, size, current))

    def command_buffer_update_kernel_launch_exp(
        self, _: object, label: str, arguments: dict[int, object]
    ) -> None:
        for index, value in arguments.items():
            self._arguments[label][index] = value

    def queue_begin_graph_capture_exp(self, _: object) -> None:
        self._capture = []

    def queue_end_graph_capture_exp(self, _: object) -> list[Action] | None:
        graph, self._capture = self._capture, None
        return graph

    def graph_instantiate_graph_exp(self, graph: list[Action]) -> list[Action]:
        return graph

    def _run(self, action: Action) -> None:
        if self._capture is None:
            action()
        else:
            self._capture.append(action)


def sequential_reads(scenario: Scenario) -> dict[int, deque[bytes]]:
    """Return what each line's `host.read` gives, in order."""
    reads: defaultdict[int, deque[bytes]] = defaultdict(deque)
    host = SimpleNamespace(
        read=lambda memory, size: reads[callers_line().line].append(memory.data[:size].tobytes()),
        write=_write,
        malloc=_new,
        spawn=lambda body: body(),
        join=lambda _: None,
    )
    sim = SimpleNamespace(
        ur=_SequentialUr(),
        ze=_SequentialUr(),
        machine=SimpleNamespace(faults=SimpleNamespace(during=nullcontext)),
        host=host,
        context=None,
        devices=defaultdict(int),
        queue=lambda *_: None,
        usm=lambda kind, size, *_: _new(size),
        kernel=lambda code: code,
    )
    scenario(cast(Sim, sim))
    return reads


def with_checked_reads(scenario: Scenario) -> Scenario:
    """Return `scenario`, with an error for each read that differs from the sequential one."""

    def checked(sim: Sim) -> None:
        expected, host = sequential_reads(scenario), sim.host

        def read(pointer: Pointer, size: int) -> None:
            data, where = host.read(pointer, size), callers_line()
            if data != (right := expected[where.line].popleft()):
                message = f"host.read({pointer}) gave other bytes than the calls give in sequence"
                details = f"got      {data.hex()}", f"expected {right.hex()}"
                sim.machine.findings.add(WRONG_BYTES, Call("read", None, where), message, *details)

        view: Any = SimpleNamespace(
            read=read,
            write=host.write,
            malloc=host.malloc,
            spawn=host.spawn,
            join=host.join,
            sleep=host.sleep,
        )
        sim.host = view
        scenario(sim)

    return checked
