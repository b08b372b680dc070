"""A machine's compiled kernels: runs each launch for its process, and reports what goes wrong."""

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from attrs import define, field

from l0sim.compiled import mishaps, rules
from l0sim.compiled.builds import Builds
from l0sim.compiled.failures import Died, NotRun, TimedOut, Unwanted
from l0sim.compiled.footprint import line_of
from l0sim.compiled.launch import Reach, WatchedLaunch, pointers_in
from l0sim.compiled.marking.sites import KernelSites
from l0sim.compiled.programs import CompiledKernel, CompiledModule
from l0sim.compiled.runner import Grid, Owner, Ready, Runner
from l0sim.compiled.spirv import Variable
from l0sim.compiled.worker.opencl import Argument
from l0sim.compiled.workers import SpareWorker
from l0sim.core.calls import Call
from l0sim.core.findings import Findings
from l0sim.core.kernel_names import shown_name
from l0sim.core.scheduler import Scheduler, Tenant
from l0sim.core.sight import Sight, Watch
from l0sim.device.addresses import AddressSpace
from l0sim.device.commands import Command, Op
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.memory import Pointer
from l0sim.device.objects import Kernel
from l0sim.device.registry import Registry

KERNEL_TIMEOUT_S = 600.0
_MOST_NAMED = 8
_FAILURES = NotRun, Unwanted, Died, TimedOut


class ThisProcess:
    """The owner of a scenario's kernels. It cannot be aborted, so it only loses the device."""

    def is_alive(self) -> bool:
        return True

    def print(self, text: bytes) -> None:
        sys.stdout.write(text.decode(errors="replace"))

    def abort(self, text: bytes) -> None:
        sys.stderr.write(text.decode(errors="replace"))


class _Launch(NamedTuple):
    op: Op
    code: CompiledKernel
    tenant: Tenant
    kernel: Ready
    arguments: Sequence[Argument]
    pointers: Sequence[Pointer]
    grid: Grid
    late_groups: Callable[[], Sequence[int]] | None


@define(eq=False)
class Launcher:
    _scheduler: Scheduler
    _executor: Executor
    _registry: Registry
    _hooks: Hooks
    _findings: Findings
    _why_off: str | None
    _timeout_s: float
    _sight: Sight
    spare_worker: SpareWorker | None = field(init=False, default=None)
    was_used: bool = field(init=False, default=False)
    skipped: int = field(init=False, default=0)
    """How many launches were not run, and builds were refused."""
    _unfinished: dict[Tenant, dict[Command, None]] = field(init=False, factory=dict)
    _missed: set[tuple[str, str]] = field(init=False, factory=set)
    _runners: dict[Tenant, Runner] = field(init=False, factory=dict)
    _builds: Builds = field(init=False, factory=Builds)

    @property
    def unfinished(self) -> list[Command]:
        """The launches of the running thread's process that may yet touch any of its memory."""
        return [*self._unfinished.get(self._scheduler.current.tenant, ())]

    def admit(self, tenant: Tenant, addresses: AddressSpace, owner: Owner) -> None:
        """Have a process's kernels run in its own addresses."""
        if not self._runners:
            self._scheduler.on_stop.append(self._close)
        marks = Watch.KERNELS in self._sight.watched
        addresses.lets_kernels_stray = marks and Watch.BLOCKS in self._sight.watched
        self._runners[tenant] = Runner(self._builds, addresses, owner, marks, self.spare_worker)

    def dismiss(self, tenant: Tenant) -> None:
        """Let go of a process that has ended. What it has launched only takes time."""
        if runner := self._runners.pop(tenant, None):
            runner.close()

    def set_effect(
        self,
        op: Op,
        kernel: Kernel,
        groups: Sequence[int],
        cooperative: bool,
        late_groups: Callable[[], Sequence[int]] | None = None,
    ) -> None:
        """Have `op` run a launch, with the arguments that the kernel has now.

        `late_groups` is asked for the counts of groups as it runs.
        """
        code, tenant = kernel.code, self._scheduler.current.tenant
        assert isinstance(code, CompiledKernel)
        grid = Grid((*kernel.offset, 0, 0, 0)[:3], _in_3d(groups), _in_3d(kernel.group_size))
        op.call = self._scheduler.caller()
        if not self.was_used:
            self.was_used = True
            self._hooks.submitted.append(self._submitted)
            self._hooks.ending.append(self._ending)
        try:
            runner = self._runner(tenant)
            if code.entry is None:
                holds = "only native code for a GPU" if code.program.native else "no code"
                raise NotRun(f"its module holds {holds}")
            if cooperative and math.prod(groups) > 1:
                raise NotRun("its groups are to run all at once, which the CPU cannot promise")
            if 0 in groups:
                return
            arguments = code.encode(kernel.arguments, runner.addresses)
            ready = runner.prepare(code.program, code.entry, grid.group_size)
        except _FAILURES as failure:
            return self._report(failure, op, code, tenant, None)
        pointers = [*pointers_in(arguments, runner.addresses)] if ready.sites else []
        launch = _Launch(op, code, tenant, ready, arguments, pointers, grid, late_groups)
        if ready.sites:
            reach = Reach(pointers, ready.sites.goes_further)
            op.late_effect = WatchedLaunch(partial(self._run, launch), reach)
        else:
            op.effect = partial(self._run, launch, None)

    def pointer_to(self, module: CompiledModule, variable: Variable) -> Pointer:
        """Return device memory that stands for a module's variable."""
        program = module.program
        if variable not in program.in_usm:
            program.in_usm[variable] = program.stand_in(variable)
            allocation = program.in_usm[variable].allocation
            allocation.name = f"{module}.{allocation.name}"
            allocation.device, allocation.context = module.device, module.context
            # If it cannot be built, each launch will say so.
            with suppress(*_FAILURES):
                self._runner(self._scheduler.current.tenant).publish(program, variable)
        return program.in_usm[variable]

    def compile(self, source: bytes, options: str) -> tuple[bytes, bytes]:
        """Return the SPIR-V of OpenCL C, or nothing if that fails, and the compiler's log."""
        try:
            is_wanted = self._runner(self._scheduler.current.tenant).owner.is_alive
            return self._builds.spirv_of(source, options, is_wanted)
        except Unwanted:
            return b"", b""
        except NotRun as reason:
            self.report_refusal("a kernel in OpenCL C", str(reason))
            return b"", f"l0sim did not compile this, because {reason}\n".encode()

    def report_refusal(self, code: str, reason: str) -> None:
        """Note that the running thread's build fails here, as it would not on a card."""
        outcome = "The program was told that the build failed."
        self._skip(self._scheduler.caller(), f"{code} was not built", reason, outcome)

    def _submitted(self, command: Command) -> None:
        first = command.op.handles[0] if command.op.handles else None
        if isinstance(first, Kernel) and isinstance(first.code, CompiledKernel):
            self._unfinished.setdefault(command.stream.tenant, {})[command] = None

    def _ending(self, command: Command) -> None:
        self._unfinished.get(command.stream.tenant, {}).pop(command, None)

    def _runner(self, tenant: Tenant) -> Runner:
        if self._why_off:
            raise NotRun(self._why_off)
        if tenant not in self._runners:
            self._builds.library()  # Another system is refused before it needs a memory file.
            addresses = AddressSpace()
            self._hooks.released.append(addresses.release)
            self.admit(tenant, addresses, ThisProcess())
        return self._runners[tenant]

    def _run(self, launch: _Launch, command: Command | None) -> None:
        """It has a `command` if it is to tell its accesses."""
        op, code, tenant, kernel, arguments, pointers, grid, late_groups = launch
        if late_groups:
            grid = grid._replace(groups=late_groups())
        runner, sites = self._runners.get(tenant), kernel.sites
        if runner is None or 0 in grid.groups:
            return
        try:
            footprint = runner.run(code.program, kernel, arguments, pointers, grid, self._timeout_s)
        except _FAILURES as failure:
            return self._report(failure, op, code, tenant, sites)
        if kernel.build.why_plain:
            self._miss(code, "reads and writes", kernel.build.why_plain)
        if sites and footprint and command:
            for way in sorted(sites.unseen):
                self._miss(code, f"touches through {way}", "that leaves no mark")
            if not footprint.is_whole:
                self._miss(code, "touches far from its pointers", "that cannot be placed")
            self._executor.touch(command, footprint.accesses)

    def _miss(self, code: CompiledKernel, what: str, reason: str) -> None:
        """Only the first few kernels are named, as a library may have thousands."""
        for hook in self._hooks.wrote_unseen:
            hook()
        if (key := (code.name, what)) not in self._missed:
            if len(self._missed) < _MOST_NAMED:
                self._missed.add(key)
                self._sight.miss(f"what the kernel {shown_name(code.name)} {what}, as {reason}")
            else:
                self._sight.miss("some accesses of further kernels, for such reasons")

    def _report(
        self,
        failure: Exception,
        op: Op,
        code: CompiledKernel,
        tenant: Tenant,
        sites: KernelSites | None,
    ) -> None:
        if isinstance(failure, Died):
            runner = self._runners[tenant]
            mishap = mishaps.of_death(failure, runner.addresses)
            mishap = mishap.at(line_of(sites, failure.marks) if sites else None)
            runner.owner.print(failure.output)
            if mishap.rule is rules.ASSERT:
                runner.owner.abort(failure.errors)
            self._fail(op, code, tenant, mishap)
        elif isinstance(failure, TimedOut):
            self._fail(op, code, tenant, mishaps.of_timeout(self._timeout_s))
        else:
            reason = "its process ended first" if isinstance(failure, Unwanted) else str(failure)
            self._not_run(op, code, tenant, reason)

    def _not_run(self, op: Op, code: CompiledKernel, tenant: Tenant, reason: str) -> None:
        if tenant in self._runners:
            self._runners[tenant].skipped_a_kernel = True
        message = f"the kernel {shown_name(code.name)} was not run"
        outcome = "The launch took simulated time and computed nothing, so results may be wrong."
        self._skip(op.call, message, reason, outcome, *op.handles)

    def _skip(
        self, call: Call | None, message: str, reason: str, outcome: str, *objects: object
    ) -> None:
        self.skipped += 1
        self._findings.add(
            rules.NOT_RUN,
            call,
            message,
            f"That is because {reason}.",
            outcome,
            cause=reason,
            blame="unknown",
            objects=objects,
        )

    def _fail(self, op: Op, code: CompiledKernel, tenant: Tenant, mishap: mishaps.Mishap) -> None:
        name = f"the kernel {shown_name(code.name)}"
        in_doubt = self._runners[tenant].skipped_a_kernel
        self._findings.add(
            mishap.rule,
            op.call,
            f"{name} {mishap.problem}",
            *mishap.details,
            *["An earlier kernel was not run, which may be the cause."] * in_doubt,
            cause=code.name,
            severity="warning" if in_doubt else None,
            blame="unknown" if in_doubt else mishap.blame or mishap.rule.blame,
            objects=(*op.handles, *mishap.about),
        )
        self._executor.lose(tenant, name, self._registry.streams())

    def _close(self) -> None:
        self._builds.close()
        for runner in self._runners.values():
            runner.close()


def _in_3d(extents: Sequence[int]) -> tuple[int, ...]:
    return (*extents, 1, 1, 1)[:3]
