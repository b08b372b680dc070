"""Runs the kernels of one process, in a worker that has that process's USM."""

import os
import weakref
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from operator import mul
from typing import Any, NamedTuple, Protocol

from l0sim.compiled.builds import Builds
from l0sim.compiled.failures import Died, NotRun, TimedOut, Unwanted, gist
from l0sim.compiled.footprint import Footprint, Footprints
from l0sim.compiled.marking.rewriting import Legend
from l0sim.compiled.marking.sites import KernelSites
from l0sim.compiled.programs import Program
from l0sim.compiled.spirv import EntryPoint, Variable
from l0sim.compiled.styles import Style, Styles
from l0sim.compiled.worker.opencl import Argument
from l0sim.compiled.workers import SpareWorker, Worker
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


class Ready(NamedTuple):
    """A kernel that is built and loaded, for groups of one size."""

    build: Build
    name: bytes
    sites: KernelSites | None
    """None if it leaves no marks."""
    has_groups: bool


class _Loaded(NamedTuple):
    styles: Styles
    builds: dict[Style, Build | str]
    """Or why there is none."""
    kernels: dict[tuple[EntryPoint, Sequence[int]], Ready]


class Runner:
    def __init__(
        self,
        builds: Builds,
        addresses: AddressSpace,
        owner: Owner,
        marks: bool,
        spare: SpareWorker | None,
    ) -> None:
        """With `marks`, it finds out what kernels touch."""
        self.addresses = addresses
        self._marks = marks
        self._spare = spare
        self.owner = owner
        self.skipped_a_kernel = False
        self._builds = builds
        self._worker: Worker | None = None
        self._cannot_start: str | None = None
        self._numbers = count()
        self._loaded: weakref.WeakKeyDictionary[Program, _Loaded] = weakref.WeakKeyDictionary()
        self._gone: list[int] = []
        self._footprints = Footprints(addresses)
        self._addresses_at = -1

    def prepare(self, program: Program, entry: EntryPoint, group_size: Sequence[int]) -> Ready:
        """Have the program built and loaded for such a launch. Raises `NotRun` or `Unwanted`."""
        styles, _, kernels = self._load_styles(program)
        if (ready := kernels.get((entry, group_size))) is None:
            build = self._build_of(program, styles.of_launch(entry, group_size))
            sites = build.legend.kernels[entry.name] if build.legend else None
            ready = Ready(build, entry.name, sites, styles.has_groups(entry))
            kernels[entry, group_size] = ready
        return ready

    def publish(self, program: Program, variable: Variable) -> None:
        """Give a variable's USM the value that it has by now."""
        address = self.addresses.address_of(program.in_usm[variable])
        number = self._build_of(program, self._load_styles(program).styles.of_variables()).number
        self._update()
        self._ask("publish", number, variable.name, address, variable.size)

    def run(
        self,
        program: Program,
        kernel: Ready,
        arguments: Sequence[Argument],
        pointers: Sequence[Pointer],
        grid: Grid,
        limit_s: float,
    ) -> Footprint | None:
        """Run a kernel to its end. `pointers` are among its arguments. Raises any of `failures`."""
        build, name, sites, has_groups = kernel
        windows = self._footprints.windows_of(sites, pointers, build.variables) if sites else None
        variables = [
            (variable.name, self.addresses.address_of(pointer), variable.size)
            for part in (program, *program.libraries)
            for variable, pointer in part.in_usm.items()
        ]
        offset, groups, group_size = grid
        sizes = offset, [*map(mul, groups, group_size)], group_size if has_groups else ()
        self._update()
        try:
            request = build.number, name, arguments, sizes, variables, windows and windows.aim
            harvest = self._ask("run", *request, limit_s=limit_s)
        except NotRun as refusal:
            raise NotRun(f"the runtime for the CPU refused it: {refusal}") from None
        assert self._worker is not None
        if output := self._worker.take_output():
            self.owner.print(output)
        return self._footprints.of(windows, sites, harvest) if sites and windows else None

    def close(self) -> None:
        worker, self._worker, self._cannot_start = self._worker, None, "its run has ended"
        if worker and self._spare:
            self._spare.keep(worker)
        elif worker:
            worker.close()

    def _load_styles(self, program: Program) -> _Loaded:
        if (loaded := self._loaded.get(program)) is None:
            images = [image for part in (program, *program.libraries) for image in part.images]
            loaded = self._loaded[program] = _Loaded(Styles(images), {}, {})
        return loaded

    def _build_of(self, program: Program, style: Style) -> Build:
        styles, builds, _ = self._loaded[program]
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
        if self._worker is None and not self._cannot_start:
            files = f"/proc/{os.getpid()}/fd"
            arenas = [(f"{files}/{a.file}", a.address, a.size) for a in self.addresses.arenas]
            self._worker = (self._spare and self._spare.take()) or Worker(self._builds.library())
            try:
                self._ask("start", arenas)
            except (NotRun, TimedOut) as refusal:
                self._cannot_start = str(refusal) or "it hangs"
            except Died as death:
                self._cannot_start = gist(death.errors.decode(errors="replace")) or death.cause
        if self._cannot_start:
            raise NotRun(f"the worker cannot start: {self._cannot_start}")

    def _update(self) -> None:
        if self._addresses_at == self.addresses.changes and not self._gone:
            return
        self._addresses_at = self.addresses.changes
        closed, opened, windows = self.addresses.take_changes()
        gone = [self._gone.pop() for _ in range(len(self._gone))]
        if closed or opened or windows or gone:
            self._ask("update", closed, opened, windows, gone)

    def _ask(self, method: str, *arguments: object, limit_s: float = _REQUEST_LIMIT_S) -> Any:
        if self._worker is None:
            raise Unwanted
        return self._worker.ask(method, *arguments, limit_s=limit_s, is_wanted=self.owner.is_alive)
