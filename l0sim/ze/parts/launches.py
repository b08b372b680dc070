"""Kernel launches, and what a device grants them beyond a plain one."""

import math
import struct
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import zip_longest

from attrs import define, evolve, field

from l0sim.checks import rules
from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.reporting import Reporter
from l0sim.compiled.launcher import Launcher
from l0sim.compiled.programs import CompiledKernel
from l0sim.core.units import format_bytes
from l0sim.device.commands import Command, Op
from l0sim.device.executor import Executor
from l0sim.device.memory import Access, Pointer
from l0sim.device.objects import (
    CommandList,
    Event,
    Kernel,
    MutableLaunch,
)
from l0sim.spec.structures import Layout
from l0sim.spec.types import (
    ZeResult,
)
from l0sim.ze.appender import Appender
from l0sim.ze.declaration import (
    BY_HAND,
    EVENTS,
    Descriptor,
    appends,
)
from l0sim.ze.parts.kernels import Kernels, require_granted

COOPERATIVE_DESC = Layout(0x20036, "cooperative:B")
GROUPS = struct.Struct("<3I")
_LAUNCH = "command_list kernel groups:*III"
_BYTES_OF_A_WORK_ITEM = 8
"""Assumed, for a compiled kernel: it loads one word and stores one."""


@define(eq=False)
class Launches:
    _launcher: Launcher
    _executor: Executor
    _kernels: Kernels
    _appender: Appender
    _check: ArgumentCheck
    _report: Reporter
    _moves_bytes: bool
    opaque_kernels: dict[str, None] = field(init=False, factory=dict)
    """The names of those that were launched with a pointer of which nothing is declared."""

    @appends("zeCommandListAppendLaunchKernel", _LAUNCH, EVENTS)
    def command_list_append_launch_kernel(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Sequence[int] = (1, 1, 1),
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a launch, with the arguments that the kernel has now."""
        self._append(command_list, kernel, groups, False, signal, wait)

    @appends("zeCommandListAppendLaunchCooperativeKernel", _LAUNCH, EVENTS)
    def command_list_append_launch_cooperative_kernel(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Sequence[int] = (1, 1, 1),
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """The real driver checks the count only if the kernel needs it. This one always does."""
        self._append(command_list, kernel, groups, True, signal, wait)

    @appends(
        "zeCommandListAppendLaunchKernelWithParameters",
        _LAUNCH,
        Descriptor(None, COOPERATIVE_DESC),
        EVENTS,
    )
    def command_list_append_launch_kernel_with_parameters(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Sequence[int],
        signal: Event | None = None,
        wait: Sequence[Event] = (),
        *,
        cooperative: bool = False,
        cluster: Sequence[int] | None = None,
        work_group_memory_bytes: int = 0,
        serialize: bool = False,
    ) -> None:
        """Append a launch that needs what the profile's `[launch]` table grants.

        `cluster` counts groups in each dimension. Work-group memory reaches the kernel's body as
        a last argument, zero at each execution. `serialize` saves the dependency gap.
        """
        launch = command_list.device.profile.launch
        if serialize:
            granted = launch.opportunistic_serialization
            require_granted(granted, "opportunistic serialization", "opportunistic_serialization")
        if cluster is not None:
            self._check_cluster(cluster, groups, launch.max_cluster_groups)
        if work_group_memory_bytes:
            self._check_work_group_memory(work_group_memory_bytes, launch.work_group_memory_bytes)
        op = self._launch(kernel, groups, cooperative, work_group_memory_bytes)
        op.skips_gap = serialize
        self._append(command_list, kernel, groups, cooperative, signal, wait, op)

    @appends("zeCommandListAppendLaunchKernelWithArguments", BY_HAND)
    def command_list_append_launch_kernel_with_arguments(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Sequence[int],
        group_size: Sequence[int],
        arguments: Sequence[object],
        signal: Event | None = None,
        wait: Sequence[Event] = (),
        *,
        cooperative: bool = False,
    ) -> None:
        """Set the kernel's group size and arguments, which it keeps, and append a launch."""
        self._check.not_null(kernel)
        self._kernels.kernel_set_group_size(kernel, group_size)
        for index, value in enumerate(arguments):
            self._kernels.kernel_set_argument_value(kernel, index, value)
        self._append(command_list, kernel, groups, cooperative, signal, wait)

    @appends("zeCommandListAppendLaunchKernelIndirect", "command_list kernel groups[12]", EVENTS)
    def command_list_append_launch_kernel_indirect(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Pointer,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a launch that reads its three counts of groups, of 32 bits each, as it runs."""
        self._appender.append(command_list, self._indirect(kernel, groups), signal, wait)

    @appends("zeCommandListAppendLaunchMultipleKernelsIndirect", BY_HAND)
    def command_list_append_launch_multiple_kernels_indirect(
        self,
        command_list: CommandList,
        kernels: Sequence[Kernel],
        count: Pointer,
        groups: Pointer,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append such a launch of each kernel. Only as many run as `count` holds by then."""
        self._check.alive(kernels)
        self._appender.check_events(command_list, signal, wait)
        self._appender.append(command_list, Op("wait", 0), None, wait)
        for number, kernel in enumerate(kernels):
            op = self._indirect(kernel, groups + number * GROUPS.size, count, number)
            self._appender.append(command_list, op, None, ())
        if signal is not None:
            self._appender.append(command_list, Op("barrier", 0, after_all=True), signal, ())

    def renew(self, launch: MutableLaunch) -> None:
        """Have the op of a mutable launch do what the launch now says."""
        op = launch.op
        assert op is not None
        fresh = self._launch(
            launch.state, launch.groups, launch.cooperative, shown_as=launch.kernel
        )
        op.cost_ns, op.accesses = fresh.cost_ns, fresh.accesses
        op.effect, op.late_effect = fresh.effect, fresh.late_effect
        events = filter(None, (*launch.wait, launch.signal))
        op.handles = (launch.kernel, *(e for e in events if not e.event_kind.counter_flags))

    def _append(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Sequence[int],
        cooperative: bool,
        signal: Event | None,
        wait: Sequence[Event],
        op: Op | None = None,
    ) -> None:
        op = op or self._launch(kernel, groups, cooperative)
        self._appender.append(command_list, op, signal, wait)
        commands = command_list.mutable.commands if command_list.mutable else ()
        if commands and (launch := commands[-1]).op is None and op.home:
            launch.op, launch.kernel, launch.groups = op, kernel, groups
            launch.state = evolve(kernel, arguments=dict(kernel.arguments))
            launch.cooperative, launch.signal, launch.wait = cooperative, signal, tuple(wait)
            launch.alternatives = (kernel, *launch.alternatives)

    def _indirect(
        self, kernel: Kernel, groups: Pointer, count: Pointer | None = None, number: int = 0
    ) -> Op:
        def read_groups() -> Sequence[int]:
            is_wanted = count is None or number < int.from_bytes(count.view(4).data, "little")
            return GROUPS.unpack(groups.view(GROUPS.size).data) if is_wanted else (0, 0, 0)

        def run_if_any(run: Callable[..., object], *arguments: object) -> None:
            if all(read_groups()):
                run(*arguments)

        op = self._launch(kernel, (1, 1, 1), False, late_groups=read_groups)
        reads = [Access(groups, GROUPS.size, False), *([Access(count, 4, False)] if count else [])]
        is_sound = self._appender.set_accesses(op, *op.accesses, *reads) and self._moves_bytes
        if not is_sound:
            op.effect = op.late_effect = None
        elif not isinstance(kernel.code, CompiledKernel):  # That reads the counts itself.
            op.effect = op.effect and partial(run_if_any, op.effect)
            op.late_effect = op.late_effect and partial(run_if_any, op.late_effect)
        return op

    def _launch(
        self,
        kernel: Kernel,
        groups: Sequence[int],
        cooperative: bool,
        scratch_bytes: int = 0,
        *,
        shown_as: Kernel | None = None,
        late_groups: Callable[[], Sequence[int]] | None = None,
    ) -> Op:
        self._check.not_null(kernel)
        code, arguments = kernel.code, kernel.arguments
        if cooperative:
            self._check_cooperative(kernel, math.prod(groups))
        elif code.cooperative:
            problem = f"was given kernel {code.name!r}, which needs a cooperative launch"
            self._report.refuse(
                rules.COOP_PLAIN, ZeResult.INVALID_ARGUMENT, problem, about=[shown_as or kernel]
            )

        costs = kernel.device.profile.costs
        duration_ns = costs.kernel_ns if code.duration_ns is None else code.duration_ns
        op = Op("kernel", duration_ns, is_work=True, handles=(shown_as or kernel,))
        if isinstance(code, CompiledKernel):
            items = math.prod((*groups, *kernel.group_size)) if code.entry else 0
            op.cost_ns += items * _BYTES_OF_A_WORK_ITEM // costs.device_gb_per_s
            self._launcher.set_effect(op, kernel, groups, cooperative, late_groups)
            return op
        extents = {
            index: value.reach if code.extent_bytes is None else code.extent_bytes
            for index, value in arguments.items()
            if isinstance(value, Pointer)
        }
        accesses = [
            Access(pointer, extents[index], index in code.writes)
            for index in dict.fromkeys((*code.writes, *code.reads))
            if isinstance(pointer := arguments.get(index), Pointer)
        ]
        if self._appender.set_accesses(op, *accesses) and self._moves_bytes:
            values = [arguments.get(index) for index in range(max(arguments, default=-1) + 1)]
            op.effect = partial(code.run, values, extents, scratch_bytes) if code.body else None
            if code.touches:
                tell = partial(self._tell_and_run, partial(code.touches, *values), op.effect)
                op.effect, op.late_effect = None, tell
        if len(accesses) < len(extents) and not op.late_effect:
            self.opaque_kernels[code.name] = None
        return op

    def _tell_and_run(
        self,
        touches: Callable[[], Iterable[Access]],
        run: Callable[[], object] | None,
        command: Command,
    ) -> None:
        op, accesses = command.op, [*touches()]
        for access in accesses:
            if problem := (pointer := access.pointer).fault(access.size):
                if self._report.checks and not self._appender.is_reported(command, access):
                    message, outcome = f"{op} {problem}", "The kernel moves no bytes."
                    findings = self._report.findings
                    findings.add(rules.MEM_ACCESS, op.call, message, outcome, objects=[pointer])
                return
        self._executor.touch(command, accesses)
        if run is not None:
            run()

    def _check_cooperative(self, kernel: Kernel, count: int) -> None:
        limit = self._kernels.kernel_suggest_max_cooperative_group_count(kernel)
        if count > limit:
            self._report.refuse(
                rules.COOP_COUNT,
                ZeResult.INVALID_ARGUMENT,
                f"launches {count:,} groups of kernel {kernel.code.name!r} cooperatively",
                f"With a group size of {kernel.group_items:,}, the limit is {limit:,}.",
                about=[kernel],
            )

    def _check_cluster(self, cluster: Sequence[int], groups: Sequence[int], limit: int) -> None:
        require_granted(limit, "cluster launch", "max_cluster_groups")
        if any(n < 1 or count % n for n, count in zip_longest(cluster, groups, fillvalue=1)):
            fault = f"does not divide the group counts {tuple(groups)}"
        elif math.prod(cluster) > limit:
            fault = f"is over the limit of {limit:,} groups"
        else:
            return
        problem = f"has a cluster of {tuple(cluster)}, which {fault}"
        self._report.refuse(rules.LAUNCH_CLUSTER, ZeResult.INVALID_ARGUMENT, problem)

    def _check_work_group_memory(self, size: int, limit: int) -> None:
        require_granted(limit, "work-group memory to give a launch", "work_group_memory_bytes")
        if not 0 < size <= limit:
            problem = f"asked for {format_bytes(size)} of work-group memory"
            most = f"The device has {format_bytes(limit)}."
            self._report.refuse(rules.LAUNCH_MEMORY, ZeResult.INVALID_SIZE, problem, most)
