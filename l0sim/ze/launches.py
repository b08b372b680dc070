"""Kernel launches, and what a device grants them beyond a plain one."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import zip_longest

import numpy as np

from l0sim.checks import rules
from l0sim.core.errors import require_ran
from l0sim.core.units import format_bytes
from l0sim.device.commands import Access, Op
from l0sim.device.kernels import KernelCode
from l0sim.device.memory import Pointer
from l0sim.device.objects import CommandList, Event, Kernel
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.appends import AppendCalls
from l0sim.ze.base import entry
from l0sim.ze.kernels import KernelCalls


def _require_granted(granted: int, feature: str, key: str) -> None:
    if not granted:
        reason = f"the device has no {feature}; a profile grants that with launch.{key}"
        raise ZeError(ZeResult.UNSUPPORTED_FEATURE, reason)


def _reach(pointer: Pointer, extent: int | None) -> int:
    return pointer.allocation.size - pointer.offset if extent is None else extent


class LaunchCalls(KernelCalls, AppendCalls):
    @entry("zeKernelSuggestMaxCooperativeGroupCount")
    def kernel_suggest_max_cooperative_group_count(self, kernel: Kernel) -> int:
        """Return how many groups of the kernel's current size can run all at once."""
        return self._cooperative_limit(kernel)

    @entry("zeCommandListAppendLaunchKernel")
    def command_list_append_launch_kernel(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Sequence[int] = (1, 1, 1),
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a launch, with the arguments that the kernel has now."""
        self._append(command_list, self._launch(kernel, groups, False), signal, wait)

    @entry("zeCommandListAppendLaunchCooperativeKernel")
    def command_list_append_launch_cooperative_kernel(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Sequence[int] = (1, 1, 1),
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """The real driver checks the count only if the kernel needs it. This one always does."""
        self._append(command_list, self._launch(kernel, groups, True), signal, wait)

    @entry("zeCommandListAppendLaunchKernelWithParameters")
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
        if serialize:
            granted = self._profile.launch.opportunistic_serialization
            _require_granted(granted, "opportunistic serialization", "opportunistic_serialization")
        if cluster is not None:
            self._check_cluster(cluster, groups)
        if work_group_memory_bytes:
            self._check_work_group_memory(work_group_memory_bytes)
        op = self._launch(kernel, groups, cooperative, work_group_memory_bytes)
        op.skips_gap = serialize
        self._append(command_list, op, signal, wait)

    @entry("zeCommandListAppendLaunchKernelWithArguments")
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
        self._require(kernel)
        self._set_group_size(kernel, group_size)
        for index, value in enumerate(arguments):
            self._set_argument(kernel, index, value)
        self._append(command_list, self._launch(kernel, groups, cooperative), signal, wait)

    def _launch(
        self, kernel: Kernel, groups: Sequence[int], cooperative: bool, scratch_bytes: int = 0
    ) -> Op:
        self._require(kernel)
        code, arguments = kernel.code, dict(kernel.arguments)
        extent = code.extent_bytes
        if cooperative:
            self._check_cooperative(kernel, math.prod(groups))
        elif code.cooperative:
            problem = f"was given kernel {code.name!r}, which needs a cooperative launch"
            self._refuse(rules.COOP_PLAIN, ZeResult.INVALID_ARGUMENT, problem)

        duration_ns = self._costs.kernel_ns if code.duration_ns is None else code.duration_ns
        op = Op("kernel", duration_ns, is_work=True, handles=(kernel,))
        accesses = [
            Access(pointer, _reach(pointer, extent), index in code.writes)
            for index in dict.fromkeys((*code.writes, *code.reads))
            if isinstance(pointer := arguments.get(index), Pointer)
        ]
        if len(accesses) < sum(isinstance(value, Pointer) for value in arguments.values()):
            self.opaque_kernels[code.name] = None
        if self._set_accesses(op, *accesses) and self._moves_bytes and code.body:
            op.effect = partial(_run_body, code, arguments, scratch_bytes)
        return op

    def _cooperative_limit(self, kernel: Kernel) -> int:
        launch = self._profile.launch
        _require_granted(launch.cooperative, "cooperative launch", "cooperative")
        threads_per_group = -(-kernel.group_items // launch.simd_width)
        # With several compute engines, the driver gives each launch only a part of the tile.
        parts = {1: 1, 2: 4}.get(self._profile.engines.compute, 8)
        return max(launch.cooperative_threads // threads_per_group // parts, 1)

    def _check_cooperative(self, kernel: Kernel, count: int) -> None:
        if count > (limit := self._cooperative_limit(kernel)):
            self._refuse(
                rules.COOP_COUNT,
                ZeResult.INVALID_ARGUMENT,
                f"launches {count:,} groups of kernel {kernel.code.name!r} cooperatively",
                f"With a group size of {kernel.group_items:,}, the limit is {limit:,}.",
            )

    def _check_cluster(self, cluster: Sequence[int], groups: Sequence[int]) -> None:
        limit = self._profile.launch.max_cluster_groups
        _require_granted(limit, "cluster launch", "max_cluster_groups")
        if any(n < 1 or count % n for n, count in zip_longest(cluster, groups, fillvalue=1)):
            fault = f"does not divide the group counts {tuple(groups)}"
        elif math.prod(cluster) > limit:
            fault = f"is over the limit of {limit:,} groups"
        else:
            return
        problem = f"has a cluster of {tuple(cluster)}, which {fault}"
        self._refuse(rules.LAUNCH_CLUSTER, ZeResult.INVALID_ARGUMENT, problem)

    def _check_work_group_memory(self, size: int) -> None:
        limit = self._profile.launch.work_group_memory_bytes
        _require_granted(limit, "work-group memory to give a launch", "work_group_memory_bytes")
        if not 0 < size <= limit:
            problem = f"asked for {format_bytes(size)} of work-group memory"
            most = f"The device has {format_bytes(limit)}."
            self._refuse(rules.LAUNCH_MEMORY, ZeResult.INVALID_SIZE, problem, most)


def _run_body(code: KernelCode, arguments: Mapping[int, object], scratch_bytes: int) -> None:
    assert code.body is not None
    values = [arguments.get(index) for index in range(max(arguments, default=-1) + 1)]
    for index, value in enumerate(values):
        if isinstance(value, Pointer):
            values[index] = view = value.view(code.extent_bytes)
            # A write that is not declared would escape the race check.
            if index not in code.writes:
                view.flags.writeable = False
    if scratch_bytes:
        values.append(np.zeros(scratch_bytes, np.uint8))
    try:
        require_ran(code.body(*values), f"the kernel {code.name!r}")
    except (ValueError, TypeError) as error:
        if "read-only" in str(error):
            error.add_note(
                f"The kernel {code.name!r} writes an argument that it does not declare as written. "
                "Add the argument's index to KernelCode(writes=...)."
            )
        raise
