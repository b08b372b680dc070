"""Runs the kernels of one process, in a worker that has that process's USM."""

import weakref
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple, Protocol

from l0sim.compiled.builds import Builds, gist
from l0sim.compiled.failures import Died, NotRun, TimedOut
from l0sim.compiled.programs import Program
from l0sim.compiled.spirv import EntryPoint, Variable
from l0sim.compiled.worker.opencl import Argument
from l0sim.compiled.workers import Worker
from l0sim.device.addresses import AddressSpace

_REQUEST_LIMIT_S = 600.0
_EXACT_DIVISION = "fp32-correctly-rounded-divide-sqrt"


class Owner(Protocol):
    """The process that kernels run for."""

    def is_alive(self) -> bool: ...

    def print(self, text: bytes) -> None:
        """Take what a kernel has printed."""

    def abort(self, text: bytes) -> None:
        """Take the message of a failed assertion, at which a real driver aborts the process."""


class Grid(NamedTuple):
    """Each has three dimensions."""

    offset: Sequence[int]
    groups: Sequence[int]
    group_size: Sequence[int]


class Runner:
    def __init__(
        self, builds: Builds, addresses: AddressSpace, owner: Owner, sub_group_size: int
    ) -> None:
        self.addresses = addresses
        self.owner = owner
        self.skipped_a_kernel = False
        self._builds = builds
        self._sub_group_size = sub_group_size
        self._worker: Worker | None = None
        self._cannot_start: str | None = None
        self._numbers = count()
        self._loaded: weakref.WeakKeyDictionary[Program, int | str] = weakref.WeakKeyDictionary()
        """The worker's number for each, or why it has none."""
        self._gone: list[int] = []

    def prepare(self, program: Program) -> int:
        """Have the program built and loaded. Raises `NotRun` or `Unwanted`."""
        if program not in self._loaded:
            try:
                self._loaded[program] = self._load(program)
            except NotRun as reason:
                self._loaded[program] = str(reason)
        if isinstance(number := self._loaded[program], str):
            raise NotRun(number)
        return number

    def publish(self, program: Program, variable: Variable) -> None:
        """Give a variable's USM the value that it has by now."""
        address = self.addresses.address_of(program.in_usm[variable])
        number = self.prepare(program)
        self._update()
        self._ask("publish", number, variable.name, address, variable.size)

    def run(
        self,
        program: Program,
        entry: EntryPoint,
        arguments: Sequence[Argument],
        grid: Grid,
        limit_s: float,
    ) -> None:
        """Run a kernel to its end. Raises what is in `failures`."""
        number = self.prepare(program)
        variables = [
            (variable.name, self.addresses.address_of(pointer), variable.size)
            for part in (program, *program.libraries)
            for variable, pointer in part.in_usm.items()
        ]
        whole = [groups * size for groups, size in zip(grid.groups, grid.group_size, strict=True)]
        sizes = grid.offset, whole, grid.group_size
        self._update()
        try:
            self._ask("run", number, entry.name, arguments, sizes, variables, limit_s=limit_s)
        except NotRun as refusal:
            raise NotRun(f"the runtime for the CPU refused it: {refusal}") from None
        assert self._worker is not None
        if output := self._worker.take_output():
            self.owner.print(output)

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def _load(self, program: Program) -> int:
        images = [image for part in (program, *program.libraries) for image in part.images]
        # Left to choose, the runtime makes faster code. Only these kernels could tell.
        if any(image.sees_sub_groups for image in images):
            modules = [image.with_sub_groups_of(self._sub_group_size) for image in images]
        else:
            modules = [image.words.tobytes() for image in images]
        options = [f"-cl-{_EXACT_DIVISION}"] * (_EXACT_DIVISION in program.build_flags)
        # The optimizer lets some work-items run ahead of others.
        options += ["-cl-opt-disable"] * any(image.may_need_lock_step for image in images)
        binary = self._builds.binary_of(modules, " ".join(options), self.owner.is_alive)
        self._start()
        number = next(self._numbers)
        self._ask("load", number, binary)
        weakref.finalize(program, self._gone.append, number)
        return number

    def _start(self) -> None:
        if self._worker is None:
            arenas = [(arena.file, arena.address, arena.size) for arena in self.addresses.arenas]
            self._worker = Worker(self._builds.library(), [file for file, *_ in arenas])
            try:
                self._ask("start", arenas)
            except (NotRun, TimedOut) as refusal:
                self._cannot_start = str(refusal) or "it hangs"
            except Died as death:
                self._cannot_start = gist(death.errors.decode(errors="replace")) or death.cause
        if self._cannot_start:
            raise NotRun(f"the worker cannot start: {self._cannot_start}")

    def _update(self) -> None:
        closed, opened = self.addresses.take_changes()
        gone = [self._gone.pop() for _ in range(len(self._gone))]
        if closed or opened or gone:
            self._ask("update", closed, opened, gone)

    def _ask(self, method: str, *arguments: object, limit_s: float = _REQUEST_LIMIT_S) -> Any:
        assert self._worker is not None
        return self._worker.ask(method, *arguments, limit_s=limit_s, is_wanted=self.owner.is_alive)
