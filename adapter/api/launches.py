"""Kernel launches: one entry point, and the older and newer forms as wrappers of it."""

from collections.abc import Sequence
from typing import TypedDict, Unpack

from adapter.api.base import entry
from adapter.api.commands import Launch
from adapter.api.handles import Buffer, Device, Event, Kernel, Queue
from adapter.api.queues import OutEvent, QueueCalls
from adapter.api.types import LaunchProperties, LaunchProperty, UrError, UrResult


class LaunchOptions(TypedDict, total=False):
    """The keywords of every launch. Sizes have as many extents as the global size."""

    local_size: Sequence[int] | None
    offset: Sequence[int] | None
    wait: Sequence[Event]
    event: bool


class LaunchCalls(QueueCalls):
    @entry("urEnqueueKernelLaunch")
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
        return self._enqueue_launch(queue, kernel, global_size, properties, None, **options)

    @entry("urEnqueueCooperativeKernelLaunchExp")
    def enqueue_cooperative_kernel_launch_exp(
        self,
        queue: Queue,
        kernel: Kernel,
        global_size: Sequence[int] = (1,),
        **options: Unpack[LaunchOptions],
    ) -> OutEvent:
        properties = [(LaunchProperty.COOPERATIVE, 1)]
        return self._enqueue_launch(queue, kernel, global_size, properties, None, **options)

    @entry("urEnqueueKernelLaunchCustomExp")
    def enqueue_kernel_launch_custom_exp(
        self,
        queue: Queue,
        kernel: Kernel,
        global_size: Sequence[int] = (1,),
        properties: LaunchProperties = (),
        **options: Unpack[LaunchOptions],
    ) -> OutEvent:
        return self._enqueue_launch(queue, kernel, global_size, properties, None, **options)

    @entry("urEnqueueKernelLaunchWithArgsExp")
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
        return self._enqueue_launch(queue, kernel, global_size, properties, arguments, **options)

    @entry("urKernelSuggestMaxCooperativeGroupCount")
    def kernel_suggest_max_cooperative_group_count(
        self, kernel: Kernel, device: Device, local_size: Sequence[int]
    ) -> int:
        self._check(kernel, Kernel)
        self._check(device, Device)
        if not 1 <= len(local_size) <= 3:
            raise UrError(UrResult.INVALID_WORK_DIMENSION, "the local size needs 1 to 3 extents")
        return kernel.max_cooperative_groups(device, local_size)

    def _enqueue_launch(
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
        self._check_enqueue(queue, wait)
        launch = self._launch(kernel, global_size, local_size, offset, arguments)
        if properties is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the property list is null")
        launch.properties = [(self._member(LaunchProperty, key), v) for key, v in properties]
        launch.entry_point = self._call.function
        return self._enqueue(queue, launch, wait, event)

    def _launch(
        self,
        kernel: Kernel,
        global_size: Sequence[int],
        local_size: Sequence[int] | None,
        offset: Sequence[int] | None,
        arguments: Sequence[object] | None,
    ) -> Launch:
        self._check(kernel, Kernel)
        if global_size is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the global size is null")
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
        for buffer in launch.buffers:
            self._check(buffer, Buffer)
        return launch
