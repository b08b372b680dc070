"""Runs the kernels of one process, in a worker that has that process's USM."""

import weakref
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, Protocol

from l0sim.compiled.builds import Builds, gist
from l0sim.compiled.failures import Died, NotRun, TimedOut
from l0sim.compiled.footprint import Footprint
from l0sim.compiled.marking.rewriting import Legend
from l0sim.compiled.marking.sites import KernelSites
from l0sim.compiled.programs import Program
from l0sim.compiled.spirv import EntryPoint, Variable
from l0sim.compiled.styles import Style, Styles
from l0sim.compiled.windows import Windows
from l0sim.compiled.worker.opencl import Argument
from l0sim.compiled.workers import Worker
from l0sim.device.addresses import AddressSpace
from l0sim.device.memory import Pointer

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


class Build(NamedTuple):
    """A program that is loaded in the worker."""

    number: int
    legend: Legend | None
    """None if it leaves no marks."""
    why_plain: str
    """If it leaves none though it should."""
    variables: dict[int, Pointer]
    """The stand-ins of its variables, by their addresses in the worker."""

    def sites_of(self, entry: EntryPoint) -> KernelSites | None:
        return self.legend.kernels[entry.name] if self.legend else None


class _Loaded(NamedTuple):
    styles: Styles
    builds: dict[Style, Build | str]
    """Or why there is none."""


class Runner:
    def __init__(self, builds: Builds, addresses: AddressSpace, owner: Owner, marks: bool) -> None:
        """With `marks`, it finds out what kernels touch."""
        self.addresses = addresses
        self._marks = marks
        self.owner = owner
        self.skipped_a_kernel = False
        self._builds = builds
        self._worker: Worker | None = None
        self._cannot_start: str | None = None
        self._numbers = count()
        self._loaded: weakref.WeakKeyDictionary[Program, _Loaded] = weakref.WeakKeyDictionary()
        self._gone: list[int] = []

    def prepare(self, program: Program, entry: EntryPoint, grid: Grid) -> Build:
        """Have the program built and loaded for that launch. Raises `NotRun` or `Unwanted`."""
        return self._build_of(program, self._styles(program).of_launch(entry, grid.group_size))

    def publish(self, program: Program, variable: Variable) -> None:
        """Give a variable's USM the value that it has by now."""
        address = self.addresses.address_of(program.in_usm[variable])
        number = self._build_of(program, self._styles(program).of_variables()).number
        self._update()
        self._ask("publish", number, variable.name, address, variable.size)

    def run(
        self,
        program: Program,
        entry: EntryPoint,
        arguments: Sequence[Argument],
        pointers: Sequence[Pointer],
        grid: Grid,
        limit_s: float,
    ) -> Footprint | None:
        """Run a kernel to its end. `pointers` are among its arguments. Raises any of `failures`."""
        build = self.prepare(program, entry, grid)
        sites = build.sites_of(entry)
        windows = Windows(self.addresses, pointers, build.variables) if sites else None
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
            request = build.number, entry.name, arguments, sizes, variables, windows and windows.aim
            harvest = self._ask("run", *request, limit_s=limit_s)
        except NotRun as refusal:
            raise NotRun(f"the runtime for the CPU refused it: {refusal}") from None
        assert self._worker is not None
        if output := self._worker.take_output():
            self.owner.print(output)
        return Footprint(sites, windows, harvest) if sites and windows else None

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def _styles(self, program: Program) -> Styles:
        if program not in self._loaded:
            images = [image for part in (program, *program.libraries) for image in part.images]
            self._loaded[program] = _Loaded(Styles(images), {})
        return self._loaded[program].styles

    def _build_of(self, program: Program, style: Style) -> Build:
        styles, builds = self._loaded[program]
        if style not in builds:
            try:
                builds[style] = self._build(program, styles.modules(), style)
            except NotRun as reason:
                builds[style] = str(reason)
        if isinstance(build := builds[style], str):
            raise NotRun(build)
        return build

    def _build(self, program: Program, modules: Sequence[bytes], style: Style) -> Build:
        options = f"-cl-{_EXACT_DIVISION}" * (_EXACT_DIVISION in program.build_flags)
        request = modules, options, style, self.owner.is_alive
        why_plain = self._why_no_shadow if self._marks else ""
        if self._marks and not why_plain:
            try:
                binary, legend = self._builds.marking_binary_of(*request)
                number = self._load(program, binary)
                return Build(number, legend, "", self._variables(program, number, legend))
            except NotRun as reason:
                why_plain = f"once rewritten to tell them, {reason}"
        return Build(self._load(program, self._builds.binary_of(*request)), None, why_plain, {})

    def _load(self, program: Program, binary: bytes) -> int:
        self._start()
        number = next(self._numbers)
        self._ask("load", number, binary)
        weakref.finalize(program, self._gone.append, number)
        return number

    def _variables(self, program: Program, number: int, legend: Legend) -> dict[int, Pointer]:
        found = self._ask("locate", number, legend.variables) if legend.variables else {}
        return {
            address: part.stand_in(variable)
            for name, (address, _) in found.items()
            for part in (*reversed(program.libraries), program)
            if (variable := part.variable(name))
        }

    @cached_property
    def _why_no_shadow(self) -> str:
        """Have the worker make its shadow, and return nothing if it could."""
        self._start()
        try:
            self._ask("make_shadow", str(self._builds.scanner()))
        except NotRun as reason:
            return f"the worker has no shadow: {reason}"
        return ""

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
