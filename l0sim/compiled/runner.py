"""Runs the kernels of one process, in a worker that has that process's USM."""

import weakref
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple, Protocol

from l0sim.compiled.builds import Builds, gist
from l0sim.compiled.failures import Died, NotRun, TimedOut
from l0sim.compiled.programs import Program
from l0sim.compiled.spirv import EntryPoint, Variable
from l0sim.compiled.styles import Style, Styles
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


class _Loaded(NamedTuple):
    styles: Styles
    numbers: dict[Style, int | str]
    """The worker's number for each build, or why it has none."""


class Runner:
    def __init__(self, builds: Builds, addresses: AddressSpace, owner: Owner) -> None:
        self.addresses = addresses
        self.owner = owner
        self.skipped_a_kernel = False
        self._builds = builds
        self._worker: Worker | None = None
        self._cannot_start: str | None = None
        self._numbers = count()
        self._loaded: weakref.WeakKeyDictionary[Program, _Loaded] = weakref.WeakKeyDictionary()
        self._gone: list[int] = []

    def prepare(self, program: Program, entry: EntryPoint, grid: Grid) -> int:
        """Have the program built and loaded for that launch. Raises `NotRun` or `Unwanted`."""
        return self._number_of(program, self._styles(program).of_launch(entry, grid.group_size))

    def publish(self, program: Program, variable: Variable) -> None:
        """Give a variable's USM the value that it has by now."""
        address = self.addresses.address_of(program.in_usm[variable])
        number = self._number_of(program, self._styles(program).of_variables())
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
        number = self.prepare(program, entry, grid)
        variables = [
            (variable.name, self.addresses.address_of(pointer), variable.size)
            for part in (program, *program.libraries)
            for variable, pointer in part.in_usm.items()
        ]
        whole = [groups * size for groups, size in zip(grid.groups, grid.group_size, strict=True)]
        has_groups = self._styles(program).has_groups(entry)
        sizes = grid.offset, whole, grid.group_size if has_groups else ()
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

    def _styles(self, program: Program) -> Styles:
        if program not in self._loaded:
            images = [image for part in (program, *program.libraries) for image in part.images]
            self._loaded[program] = _Loaded(Styles(images), {})
        return self._loaded[program].styles

    def _number_of(self, program: Program, style: Style) -> int:
        styles, numbers = self._loaded[program]
        if style not in numbers:
            try:
                numbers[style] = self._load(program, styles.modules(), style)
            except NotRun as reason:
                numbers[style] = str(reason)
        if isinstance(number := numbers[style], str):
            raise NotRun(number)
        return number

    def _load(self, program: Program, modules: Sequence[bytes], style: Style) -> int:
        options = f"-cl-{_EXACT_DIVISION}" * (_EXACT_DIVISION in program.build_flags)
        binary = self._builds.binary_of(modules, options, style, self.owner.is_alive)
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
        closed, opened, windows = self.addresses.take_changes()
        gone = [self._gone.pop() for _ in range(len(self._gone))]
        if closed or opened or windows or gone:
            self._ask("update", closed, opened, windows, gone)

    def _ask(self, method: str, *arguments: object, limit_s: float = _REQUEST_LIMIT_S) -> Any:
        assert self._worker is not None
        return self._worker.ask(method, *arguments, limit_s=limit_s, is_wanted=self.owner.is_alive)
