"""Kernel launches: one entry point, and the older and newer forms as wrappers of it."""

from collections.abc import Sequence
from typing import TypedDict, Unpack

from adapter.api.commands import Launch
from adapter.api.handles import Device, Event, Handle, Kernel, Queue
from adapter.api.types import LaunchProperties, LaunchProperty, UrError, UrResult
from adapter.contract.ledger import Ledger
from adapter.contract.records import Role
from adapter.ur.arguments import member, null
from adapter.ur.declaration import OutEvent, UrFunction
from l0sim import Machine


class LaunchOptions(TypedDict, total=False):
    """The keywords of every launch. Sizes have as many extents as the global size."""

    local_size: Sequence[int] | None
    offset: Sequence[int] | None
    wait: Sequence[Event]
    event: bool


class Launches:
    def __init__(self, machine: Machine, ledger: Ledger) -> None:
        self._scheduler = machine.scheduler
        self._ledger = ledger

    @UrFunction("urEnqueueKernelLaunch", Role.SINGLE_COMMAND)
    def enqueue_kernel_launch(
        self,
        queue: Queue,
        kernel: Kernel,
        global_size: Sequence[int] = (1,),
        properties: LaunchProperties = (),
        **options: Unpack[LaunchOptions],
    ) -> OutEvent:
        """Launch over one to three dimensions, with the arguments that the kernel has now.

        With no `properties`, this is the entry point of that name from before they existed.
        """
        return self._enqueue(queue, kernel, global_size, properties, None, **options)

    @UrFunction("urEnqueueCooperativeKernelLaunchExp", Role.COMMAND)
    def enqueue_cooperative_kernel_launch_exp(
        self,
        queue: Queue,
        kernel: Kernel,
        global_size: Sequence[int] = (1,),
        **options: Unpack[LaunchOptions],
    ) -> OutEvent:
        """Launch with all work-groups running at once, as releases up to 2025.2 ask for it."""
        properties = [(LaunchProperty.COOPERATIVE, 1)]
        return self._enqueue(queue, kernel, global_size, properties, None, **options)

    @UrFunction("urEnqueueKernelLaunchCustomExp", Role.COMMAND)
    def enqueue_kernel_launch_custom_exp(
        self,
        queue: Queue,
        kernel: Kernel,
        global_size: Sequence[int] = (1,),
        properties: LaunchProperties = (),
        **options: Unpack[LaunchOptions],
    ) -> OutEvent:
        """Launch with `properties`, as releases up to 2025.2 ask for it."""
        return self._enqueue(queue, kernel, global_size, properties, None, **options)

    @UrFunction("urEnqueueKernelLaunchWithArgsExp", Role.SINGLE_COMMAND)
    def enqueue_kernel_launch_with_args_exp(
        self,
        queue: Queue,
        kernel: Kernel,
        global_size: Sequence[int],
        arguments: Sequence[object],
        properties: LaunchProperties = (),
        **options: Unpack[LaunchOptions],
    ) -> OutEvent:
        """Launch with `arguments`, each of which is a pointer, a buffer or any other value."""
        if arguments is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the arguments are null")
        return self._enqueue(queue, kernel, global_size, properties, arguments, **options)

    @UrFunction("urKernelSuggestMaxCooperativeGroupCount")
    def kernel_suggest_max_cooperative_group_count(
        self, kernel: Kernel, device: Device, local_size: Sequence[int]
    ) -> int:
        """Return how many work-groups of that size a cooperative launch may have."""
        if not 1 <= len(local_size) <= 3:
            raise UrError(UrResult.INVALID_WORK_DIMENSION, "the local size needs 1 to 3 extents")
        return kernel.max_cooperative_groups(device, local_size)

    def describe(
        self,
        kernel: Kernel,
        global_size: Sequence[int],
        local_size: Sequence[int] | None,
        offset: Sequence[int] | None,
        arguments: Sequence[object] | None,
    ) -> Launch:
        """Return the command, once its sizes and its buffers are checked."""
        if global_size is None:
            raise null("the global size")
        sizes = tuple(global_size)
        lengths = {len(given) for given in (sizes, local_size, offset) if given is not None}
        if not 1 <= len(sizes) <= 3 or len(lengths) > 1 or min(sizes) <= 0:
            reason = "the global size needs 1 to 3 positive extents, and the others as many"
            raise UrError(UrResult.INVALID_WORK_DIMENSION, reason)
        if local_size and any(
            n <= 0 or size % n for size, n in zip(sizes, local_size, strict=True)
        ):
            reason = f"the local size {tuple(local_size)} does not divide {sizes}"
            raise UrError(UrResult.INVALID_WORK_GROUP_SIZE, reason)
        launch = Launch(
            kernel,
            sizes,
            None if local_size is None else tuple(local_size),
            None if offset is None else tuple(offset),
            arguments=None if arguments is None else tuple(arguments),
        )
        self.require_held(launch.buffers)
        return launch

    def require_held(self, handles: Sequence[Handle]) -> None:
        for handle in handles:
            if not handle.held:
                raise self._ledger.refuse_stale(handle, self._scheduler.caller())

    def _enqueue(
        self,
        queue: Queue,
        kernel: Kernel,
        global_size: Sequence[int],
        properties: LaunchProperties,
        arguments: Sequence[object] | None,
        *,
        local_size: Sequence[int] | None = None,
        offset: Sequence[int] | None = None,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        launch = self.describe(kernel, global_size, local_size, offset, arguments)
        if properties is None:
            raise null("the property list")
        launch.properties = [(member(LaunchProperty, key), value) for key, value in properties]
        launch.entry_point = self._scheduler.caller().function
        return queue.enqueue(launch, wait, event, False)
