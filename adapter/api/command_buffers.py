"""Command buffers: commands recorded once, with sync points between them, and enqueued often."""

from collections.abc import Sequence
from typing import Any, TypedDict, Unpack

from adapter.api.base import entry
from adapter.api.buffers import BufferCalls
from adapter.api.commands import Advise, Command, Copy, Prefetch, RunCommandBuffer
from adapter.api.handles import Buffer, CommandBuffer, Context, Device, Event, Kernel, Queue
from adapter.api.launches import LaunchCalls
from adapter.api.queues import OutEvent
from adapter.api.types import UrError, UrResult
from l0sim import Pointer

SyncPoint = int | Any
"""The command's sync point if the caller asked for one, else None."""


class Links(TypedDict, total=False):
    """The keywords of every append: the sync points to follow, and whether to return one."""

    after: Sequence[int]
    sync_point: bool


class CommandBufferCalls(BufferCalls, LaunchCalls):
    @entry("urCommandBufferCreateExp")
    def command_buffer_create_exp(
        self, context: Context, device: Device, *, in_order: bool = False
    ) -> CommandBuffer:
        self._check(context, Context)
        self._check(device, Device)
        return self._hand_out(context.create_command_buffer(device, in_order))

    @entry("urCommandBufferRetainExp")
    def command_buffer_retain_exp(self, commands: CommandBuffer) -> None:
        self._retain(commands, CommandBuffer)

    @entry("urCommandBufferReleaseExp")
    def command_buffer_release_exp(self, commands: CommandBuffer) -> None:
        self._release(commands, CommandBuffer)

    @entry("urCommandBufferFinalizeExp")
    def command_buffer_finalize_exp(self, commands: CommandBuffer) -> None:
        self._check(commands, CommandBuffer)
        commands.finalize()

    @entry("urEnqueueCommandBufferExp")
    def enqueue_command_buffer_exp(
        self,
        queue: Queue,
        commands: CommandBuffer,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Run a finalized command buffer. The host first waits for its previous execution."""
        self._check_enqueue(queue, wait)
        self._check(commands, CommandBuffer)
        if commands.device is not queue.device or commands.context is not queue.context:
            reason = f"{commands} is for another device or context than {queue}"
            raise UrError(UrResult.INVALID_QUEUE, reason)
        self._promises.before_execution(commands)
        execution = self._enqueue(queue, RunCommandBuffer(commands), wait, event)
        self._promises.after_execution(commands, self._call)
        return execution

    @entry("urCommandBufferAppendKernelLaunchExp")
    def command_buffer_append_kernel_launch_exp(
        self,
        commands: CommandBuffer,
        kernel: Kernel,
        global_size: Sequence[int] = (1,),
        *,
        local_size: Sequence[int] | None = None,
        offset: Sequence[int] | None = None,
        arguments: Sequence[object] | None = None,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record a launch with `arguments`, or with those that the kernel has now."""
        launch = self._launch(kernel, global_size, local_size, offset, arguments)
        return self._record(commands, launch, **links)

    @entry("urCommandBufferAppendUSMMemcpyExp")
    def command_buffer_append_usm_memcpy_exp(
        self,
        commands: CommandBuffer,
        destination: Pointer,
        source: Pointer,
        size: int,
        **links: Unpack[Links],
    ) -> SyncPoint:
        self._check_span(destination, size)
        self._check_span(source, size)
        return self._record(commands, Copy(destination, source, size), **links)

    @entry("urCommandBufferAppendUSMFillExp")
    def command_buffer_append_usm_fill_exp(
        self,
        commands: CommandBuffer,
        destination: Pointer,
        pattern: bytes,
        size: int,
        **links: Unpack[Links],
    ) -> SyncPoint:
        self._check_pointer(destination)
        return self._record(commands, self._usm_fill(destination, pattern, size), **links)

    @entry("urCommandBufferAppendUSMPrefetchExp")
    def command_buffer_append_usm_prefetch_exp(
        self,
        commands: CommandBuffer,
        start: Pointer,
        size: int,
        *,
        to_device: bool = True,
        **links: Unpack[Links],
    ) -> SyncPoint:
        self._check_span(start, size)
        return self._record(commands, Prefetch(start, size, to_device), **links)

    @entry("urCommandBufferAppendUSMAdviseExp")
    def command_buffer_append_usm_advise_exp(
        self,
        commands: CommandBuffer,
        start: Pointer,
        size: int,
        advice: int = 0,
        **links: Unpack[Links],
    ) -> SyncPoint:
        self._check_span(start, size)
        return self._record(commands, Advise(start, size, advice), **links)

    @entry("urCommandBufferAppendMemBufferReadExp")
    def command_buffer_append_mem_buffer_read_exp(
        self,
        commands: CommandBuffer,
        buffer: Buffer,
        offset: int,
        size: int,
        destination: Pointer,
        **links: Unpack[Links],
    ) -> SyncPoint:
        return self._record(commands, self._buffer_read(buffer, offset, size, destination), **links)

    @entry("urCommandBufferAppendMemBufferWriteExp")
    def command_buffer_append_mem_buffer_write_exp(
        self,
        commands: CommandBuffer,
        buffer: Buffer,
        offset: int,
        size: int,
        source: Pointer,
        **links: Unpack[Links],
    ) -> SyncPoint:
        return self._record(commands, self._buffer_write(buffer, offset, size, source), **links)

    @entry("urCommandBufferAppendMemBufferCopyExp")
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
        copy = self._buffer_copy(source, destination, source_offset, destination_offset, size)
        return self._record(commands, copy, **links)

    @entry("urCommandBufferAppendMemBufferFillExp")
    def command_buffer_append_mem_buffer_fill_exp(
        self,
        commands: CommandBuffer,
        buffer: Buffer,
        pattern: bytes,
        offset: int,
        size: int,
        **links: Unpack[Links],
    ) -> SyncPoint:
        return self._record(commands, self._buffer_fill(buffer, pattern, offset, size), **links)

    def _record(
        self,
        commands: CommandBuffer,
        command: Command,
        *,
        after: Sequence[int] = (),
        sync_point: bool = False,
    ) -> SyncPoint:
        self._check(commands, CommandBuffer)
        call = self._call
        self._promises.record(call, commands)
        try:
            return commands.append(command, after, sync_point)
        finally:
            self._promises.abandon(call)
