"""Command buffers: commands recorded once, with sync points between them, and enqueued often."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from adapter.api.commands import Advise, Command, LaunchUpdate, Prefetch, RunCommandBuffer
from adapter.api.handles import (
    Buffer,
    CommandBuffer,
    CommandBufferTraits,
    Context,
    Device,
    Event,
    Kernel,
    Queue,
)
from adapter.api.types import UrError, UrResult
from adapter.contract.records import Role
from adapter.ur.arguments import check_range
from adapter.ur.declaration import OutEvent, UrFunction
from adapter.ur.parts.buffers import COPY_NAMES, buffer_copy, buffer_fill, buffer_read, buffer_write
from adapter.ur.parts.launches import Launches
from adapter.ur.parts.usm import usm_copy, usm_fill
from l0sim import Pointer

SyncPoint = int | Any
"""The command's sync point if the caller asked for one, else None."""


class Links(TypedDict, total=False):
    """The keywords of every append: the sync points to follow, and whether to return one."""

    after: Sequence[int]
    sync_point: bool


class CommandBuffers:
    def __init__(self, launches: Launches) -> None:
        self._launches = launches

    @UrFunction("urCommandBufferCreateExp")
    def command_buffer_create_exp(
        self,
        context: Context,
        device: Device,
        *,
        in_order: bool = False,
        updatable: bool = False,
        profiling: bool = False,
    ) -> CommandBuffer:
        """Return an empty command buffer. Unless it is `in_order`, only sync points order it.

        On v1, the event of an execution has times only with `profiling`.
        """
        traits = CommandBufferTraits(updatable, in_order, profiling)
        commands = context.create_command_buffer(device, traits)
        commands.in_order = in_order
        return commands

    @UrFunction("urCommandBufferRetainExp", Role.RETAIN)
    def command_buffer_retain_exp(self, commands: CommandBuffer) -> None:
        """Take another reference to the command buffer."""
        commands.retain()

    @UrFunction("urCommandBufferReleaseExp", Role.RELEASE)
    def command_buffer_release_exp(self, commands: CommandBuffer) -> None:
        """Give back a reference to the command buffer."""
        commands.release()

    @UrFunction("urCommandBufferFinalizeExp")
    def command_buffer_finalize_exp(self, commands: CommandBuffer) -> None:
        """End the recording, so that the command buffer can be enqueued."""
        commands.finalize()

    @UrFunction("urEnqueueCommandBufferExp", Role.EXECUTION, also=("urCommandBufferEnqueueExp",))
    def enqueue_command_buffer_exp(
        self,
        queue: Queue,
        commands: CommandBuffer,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Run a finalized command buffer. The host first waits for its previous execution."""
        if commands.device is not queue.device or commands.context is not queue.context:
            reason = f"{commands} is for another device or context than {queue}"
            raise UrError(UrResult.INVALID_QUEUE, reason)
        return queue.enqueue(RunCommandBuffer(commands), wait, event, False)

    @UrFunction(
        "urCommandBufferAppendKernelLaunchExp",
        Role.RECORDING,
        also=("urCommandBufferAppendKernelLaunchWithArgsExp",),
    )
    def command_buffer_append_kernel_launch_exp(
        self,
        commands: CommandBuffer,
        kernel: Kernel,
        global_size: Sequence[int] = (1,),
        *,
        local_size: Sequence[int] | None = None,
        offset: Sequence[int] | None = None,
        arguments: Sequence[object] | None = None,
        label: str | None = None,
        alternatives: Sequence[Kernel] = (),
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record a launch with `arguments`, or with those that the kernel has now.

        A `label` lets it be updated, and `alternatives` are the kernels that it may then become.
        """
        launch = self._launches.describe(kernel, global_size, local_size, offset, arguments)
        self._launches.require_held(alternatives)
        launch.label, launch.alternatives = label, alternatives
        return _record(commands, launch, **links)

    @UrFunction("urCommandBufferUpdateKernelLaunchExp")
    def command_buffer_update_kernel_launch_exp(
        self,
        commands: CommandBuffer,
        label: str,
        arguments: Mapping[int, object] | None = None,
        *,
        kernel: Kernel | None = None,
        global_size: Sequence[int] | None = None,
        local_size: Sequence[int] | None = None,
        offset: Sequence[int] | None = None,
    ) -> None:
        """Change a labelled launch of a finalized command buffer that is `updatable`.

        `arguments` are by index. Another `kernel` needs all its arguments and a global size.
        """
        if local_size and min(local_size) <= 0:
            reason = f"the local size {tuple(local_size)} has an extent that is not positive"
            raise UrError(UrResult.INVALID_WORK_GROUP_SIZE, reason)
        sizes = (
            None if each is None else tuple(each) for each in (global_size, local_size, offset)
        )
        change = LaunchUpdate(label, kernel, dict(arguments or {}), *sizes)
        self._launches.require_held(change.buffers)
        commands.update(change)

    @UrFunction("urCommandBufferAppendUSMMemcpyExp", Role.RECORDING)
    def command_buffer_append_usm_memcpy_exp(
        self,
        commands: CommandBuffer,
        destination: Pointer,
        source: Pointer,
        size: int,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_usm_memcpy` does."""
        return _record(commands, usm_copy(destination, source, size), **links)

    @UrFunction(
        "urCommandBufferAppendUSMFillExp", Role.RECORDING, logged={"destination": "pMemory"}
    )
    def command_buffer_append_usm_fill_exp(
        self,
        commands: CommandBuffer,
        destination: Pointer,
        pattern: bytes,
        size: int,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_usm_fill` does."""
        return _record(commands, usm_fill(destination, pattern, size), **links)

    @UrFunction("urCommandBufferAppendUSMPrefetchExp", Role.RECORDING, logged={"start": "pMemory"})
    def command_buffer_append_usm_prefetch_exp(
        self,
        commands: CommandBuffer,
        start: Pointer,
        size: int,
        *,
        to_device: bool = True,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_usm_prefetch` does."""
        check_range(start, size)
        return _record(commands, Prefetch(start, size, to_device), **links)

    @UrFunction("urCommandBufferAppendUSMAdviseExp", Role.RECORDING, logged={"start": "pMemory"})
    def command_buffer_append_usm_advise_exp(
        self,
        commands: CommandBuffer,
        start: Pointer,
        size: int,
        advice: int = 0,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_usm_advise` does."""
        check_range(start, size)
        return _record(commands, Advise(start, size, advice), **links)

    @UrFunction("urCommandBufferAppendMemBufferReadExp", Role.RECORDING)
    def command_buffer_append_mem_buffer_read_exp(
        self,
        commands: CommandBuffer,
        buffer: Buffer,
        offset: int,
        size: int,
        destination: Pointer,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_mem_buffer_read` does."""
        return _record(commands, buffer_read(buffer, offset, size, destination), **links)

    @UrFunction("urCommandBufferAppendMemBufferWriteExp", Role.RECORDING)
    def command_buffer_append_mem_buffer_write_exp(
        self,
        commands: CommandBuffer,
        buffer: Buffer,
        offset: int,
        size: int,
        source: Pointer,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_mem_buffer_write` does."""
        return _record(commands, buffer_write(buffer, offset, size, source), **links)

    @UrFunction("urCommandBufferAppendMemBufferCopyExp", Role.RECORDING, logged=COPY_NAMES)
    def command_buffer_append_mem_buffer_copy_exp(
        self,
        commands: CommandBuffer,
        source: Buffer,
        destination: Buffer,
        source_offset: int,
        destination_offset: int,
        size: int,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_mem_buffer_copy` does."""
        copy = buffer_copy(source, destination, source_offset, destination_offset, size)
        return _record(commands, copy, **links)

    @UrFunction("urCommandBufferAppendMemBufferFillExp", Role.RECORDING)
    def command_buffer_append_mem_buffer_fill_exp(
        self,
        commands: CommandBuffer,
        buffer: Buffer,
        pattern: bytes,
        offset: int,
        size: int,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_mem_buffer_fill` does."""
        return _record(commands, buffer_fill(buffer, pattern, offset, size), **links)


def _record(
    commands: CommandBuffer,
    command: Command,
    *,
    after: Sequence[int] = (),
    sync_point: bool = False,
) -> SyncPoint:
    return commands.append(command, after, sync_point)
