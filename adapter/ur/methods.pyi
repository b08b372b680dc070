# `make generate` writes this file from the declarations on the API's parts.

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

from adapter.api.commands import Triple
from adapter.api.handles import (
    Buffer,
    CommandBuffer,
    Context,
    Device,
    Event,
    ExecutableGraph,
    Graph,
    Kernel,
    NativeQueue,
    Program,
    Queue,
    UsmPool,
)
from adapter.api.types import (
    DeviceInfo,
    EventInfo,
    ExecutionInfo,
    LaunchCapability,
    LaunchProperties,
    MemFlag,
    NativeProperties,
    ProfilingInfo,
    QueueInfo,
)
from adapter.ur.declaration import OutEvent
from adapter.ur.parts.command_buffers import Links, SyncPoint
from adapter.ur.parts.launches import LaunchOptions
from l0sim import KernelCode, Pointer, ZeContext, ZeDevice, ZeEvent

class UrMethods:
    def device_get(self) -> list[Device]:
        """Return the platform's devices."""

    def device_partition(self, device: Device) -> list[Device]:
        """Return the tiles of a composite card. Any other device has none."""

    def device_get_info(self, device: Device, info: DeviceInfo) -> LaunchCapability:
        """Return the launch properties that the device supports."""

    def context_create(self, devices: Sequence[Device]) -> Context:
        """Return a context over those devices."""

    def context_retain(self, context: Context) -> None:
        """Take another reference to the context."""

    def context_release(self, context: Context) -> None:
        """Give back a reference to the context."""

    def usm_pool_create(self, context: Context, *, device: Device | None = None) -> UsmPool:
        """Return a pool to allocate from. One for a `device` is for allocation in queue order."""

    def usm_pool_retain(self, pool: UsmPool) -> None:
        """Take another reference to the pool."""

    def usm_pool_release(self, pool: UsmPool) -> None:
        """Give back a reference to the pool. Free its memory before the last."""

    def usm_host_alloc(
        self, context: Context, size: int, *, align: int = 0, pool: UsmPool | None = None
    ) -> Pointer:
        """Return host memory that the context's devices can reach."""

    def usm_device_alloc(
        self,
        context: Context,
        device: Device,
        size: int,
        *,
        align: int = 0,
        pool: UsmPool | None = None,
    ) -> Pointer:
        """Return memory on the device, which the host must not touch."""

    def usm_shared_alloc(
        self,
        context: Context,
        device: Device,
        size: int,
        *,
        align: int = 0,
        pool: UsmPool | None = None,
    ) -> Pointer:
        """Return memory that both the host and the device can use."""

    def usm_free(self, context: Context, pointer: Pointer) -> None:
        """Free the allocation that starts at `pointer`."""

    def queue_create(
        self, context: Context, device: Device, flags: int = 0, *, compute_index: int | None = None
    ) -> Queue:
        """Return a queue, which is in-order unless `flags` says otherwise."""

    def queue_retain(self, queue: Queue) -> None:
        """Take another reference to the queue."""

    def queue_release(self, queue: Queue) -> None:
        """Give back a reference to the queue."""

    def queue_flush(self, queue: Queue) -> None:
        """Submit the commands that the queue has held back in a batch."""

    def queue_finish(self, queue: Queue) -> None:
        """Wait until every command of the queue has run."""

    def queue_get_info(self, queue: Queue, info: QueueInfo) -> Any:
        """Return one property of the queue, such as whether all its commands have run."""

    def enqueue_events_wait(
        self, queue: Queue, wait: Sequence[Event] = (), *, event: bool = False
    ) -> OutEvent:
        """Enqueue a wait for `wait`, or with none for all earlier commands of the queue."""

    def enqueue_events_wait_with_barrier(
        self,
        queue: Queue,
        wait: Sequence[Event] = (),
        *,
        event: bool = False,
        signal: Event | None = None,
    ) -> OutEvent:
        """As `enqueue_events_wait`, and later commands of the queue wait for it.

        In place of a new event, it may `signal` one from `event_create_exp`.
        """

    def enqueue_host_task_exp(
        self,
        queue: Queue,
        function: Callable[[], object],
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Enqueue a call of `function()`, which may use `host.read` and `host.write`."""

    def event_create_exp(
        self, context: Context, device: Device, *, profiling: bool = False
    ) -> Event:
        """Return a reusable event, which is complete until a barrier is given it. v1 has none."""

    def event_retain(self, event: Event) -> None:
        """Take another reference to the event."""

    def event_release(self, event: Event) -> None:
        """Give back a reference to the event."""

    def event_wait(self, events: Sequence[Event]) -> None:
        """Wait until the commands of all those events have run."""

    def event_get_info(self, event: Event, info: EventInfo) -> Any:
        """Return one property of the event, such as its `EventStatus`."""

    def event_get_profiling_info(self, event: Event, info: ProfilingInfo) -> int:
        """Return a time in nanoseconds on the device's clock."""

    def event_set_callback(
        self, event: Event, status: ExecutionInfo, notify: Callable[[], object]
    ) -> None:
        """Have `notify()` called once the command has reached `status`. v1 and v2 refuse this."""

    def enqueue_timestamp_recording_exp(
        self, queue: Queue, *, blocking: bool = False, wait: Sequence[Event] = ()
    ) -> OutEvent:
        """Return an event whose profiling times are the moment at which the device reached it."""

    def enqueue_usm_fill(
        self,
        queue: Queue,
        destination: Pointer,
        pattern: bytes,
        size: int,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Fill `size` bytes with copies of `pattern`."""

    def enqueue_usm_memcpy(
        self,
        queue: Queue,
        destination: Pointer,
        source: Pointer,
        size: int,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Copy `size` bytes. Either end may be pageable memory."""

    def enqueue_usm_fill_2d(
        self,
        queue: Queue,
        destination: Pointer,
        pitch: int,
        pattern: bytes,
        width: int,
        height: int,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Fill `height` rows of `width` bytes, which start `pitch` bytes apart."""

    def enqueue_usm_memcpy_2d(
        self,
        queue: Queue,
        destination: Pointer,
        destination_pitch: int,
        source: Pointer,
        source_pitch: int,
        width: int,
        height: int,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Copy `height` rows of `width` bytes. A pitch is the distance between rows."""

    def enqueue_usm_prefetch(
        self,
        queue: Queue,
        start: Pointer,
        size: int,
        *,
        to_device: bool = True,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Hint that shared memory should move to the queue's device, or else to the host."""

    def enqueue_usm_advise(
        self, queue: Queue, start: Pointer, size: int, advice: int = 0, *, event: bool = False
    ) -> OutEvent:
        """Hint at how memory will be used. `advice` holds UR's flags for that."""

    def enqueue_usm_device_alloc_exp(
        self,
        queue: Queue,
        size: int,
        *,
        pool: UsmPool | None = None,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> tuple[Pointer, OutEvent]:
        """Return memory that later commands of the queue may use, and the event or None."""

    def enqueue_usm_shared_alloc_exp(
        self,
        queue: Queue,
        size: int,
        *,
        pool: UsmPool | None = None,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> tuple[Pointer, OutEvent]:
        """As `enqueue_usm_device_alloc_exp`, for shared memory."""

    def enqueue_usm_host_alloc_exp(
        self,
        queue: Queue,
        size: int,
        *,
        pool: UsmPool | None = None,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> tuple[Pointer, OutEvent]:
        """As `enqueue_usm_device_alloc_exp`, for host memory."""

    def enqueue_usm_free_exp(
        self,
        queue: Queue,
        start: Pointer,
        *,
        pool: UsmPool | None = None,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Free USM once the commands that this one follows have run."""

    def mem_buffer_create(
        self,
        context: Context,
        size: int,
        flags: int = MemFlag.READ_WRITE,
        host: Pointer | None = None,
    ) -> Buffer:
        """Return a buffer, which every device of the context can use in turn."""

    def mem_buffer_partition(
        self, buffer: Buffer, origin: int, size: int, flags: int = MemFlag.READ_WRITE
    ) -> Buffer:
        """Return a sub-buffer, which is a view of the same bytes."""

    def mem_retain(self, buffer: Buffer) -> None:
        """Take another reference to the buffer."""

    def mem_release(self, buffer: Buffer) -> None:
        """Give back a reference to the buffer."""

    def enqueue_mem_buffer_read(
        self,
        queue: Queue,
        buffer: Buffer,
        offset: int,
        size: int,
        destination: Pointer,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Copy `size` bytes from `offset` in the buffer to the host's `destination`."""

    def enqueue_mem_buffer_write(
        self,
        queue: Queue,
        buffer: Buffer,
        offset: int,
        size: int,
        source: Pointer,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Copy `size` bytes from the host's `source` to `offset` in the buffer."""

    def enqueue_mem_buffer_copy(
        self,
        queue: Queue,
        source: Buffer,
        destination: Buffer,
        source_offset: int,
        destination_offset: int,
        size: int,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Copy between buffers. As in UR, the source comes first."""

    def enqueue_mem_buffer_read_rect(
        self,
        queue: Queue,
        buffer: Buffer,
        buffer_origin: Triple,
        host_origin: Triple,
        region: Triple,
        buffer_row_pitch: int,
        buffer_slice_pitch: int,
        host_row_pitch: int,
        host_slice_pitch: int,
        destination: Pointer,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Copy a region of (bytes, rows, slices) to the host. A pitch of 0 leaves no gap."""

    def enqueue_mem_buffer_write_rect(
        self,
        queue: Queue,
        buffer: Buffer,
        buffer_origin: Triple,
        host_origin: Triple,
        region: Triple,
        buffer_row_pitch: int,
        buffer_slice_pitch: int,
        host_row_pitch: int,
        host_slice_pitch: int,
        source: Pointer,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """As `enqueue_mem_buffer_read_rect`, from the host to the buffer."""

    def enqueue_mem_buffer_copy_rect(
        self,
        queue: Queue,
        source: Buffer,
        destination: Buffer,
        source_origin: Triple,
        destination_origin: Triple,
        region: Triple,
        source_row_pitch: int,
        source_slice_pitch: int,
        destination_row_pitch: int,
        destination_slice_pitch: int,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """As `enqueue_mem_buffer_read_rect`, between buffers."""

    def enqueue_mem_buffer_fill(
        self,
        queue: Queue,
        buffer: Buffer,
        pattern: bytes,
        offset: int,
        size: int,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Fill `size` bytes from `offset` with copies of `pattern`."""

    def enqueue_mem_buffer_map(
        self,
        queue: Queue,
        buffer: Buffer,
        flags: int,
        offset: int,
        size: int,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> tuple[Pointer, OutEvent]:
        """Return the host's view, valid once the command has run, and the event or None."""

    def enqueue_mem_unmap(
        self,
        queue: Queue,
        buffer: Buffer,
        mapped: Pointer,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """End a mapping, and give the buffer what the host wrote there."""

    def program_create_with_il(self, context: Context, il: Sequence[KernelCode] | bytes) -> Program:
        """Return a program of Python kernels, or of SPIR-V."""

    def program_build(self, context: Context, program: Program) -> None:
        """Build the program, so that its kernels can be made."""

    def program_retain(self, program: Program) -> None:
        """Take another reference to the program."""

    def program_release(self, program: Program) -> None:
        """Give back a reference to the program."""

    def kernel_create(self, program: Program, name: str) -> Kernel:
        """Return the kernel of that name in a program that is built."""

    def kernel_retain(self, kernel: Kernel) -> None:
        """Take another reference to the kernel."""

    def kernel_release(self, kernel: Kernel) -> None:
        """Give back a reference to the kernel."""

    def kernel_set_arg_value(self, kernel: Kernel, index: int, value: object) -> None:
        """Set an argument that is passed by value, for later launches."""

    def kernel_set_arg_pointer(self, kernel: Kernel, index: int, pointer: Pointer | None) -> None:
        """Set an argument that is a pointer, or null."""

    def kernel_set_arg_mem_obj(self, kernel: Kernel, index: int, buffer: Buffer | None) -> None:
        """Set an argument that is a buffer, or null."""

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

    def enqueue_cooperative_kernel_launch_exp(
        self,
        queue: Queue,
        kernel: Kernel,
        global_size: Sequence[int] = (1,),
        **options: Unpack[LaunchOptions],
    ) -> OutEvent:
        """Launch with all work-groups running at once, as releases up to 2025.2 ask for it."""

    def enqueue_kernel_launch_custom_exp(
        self,
        queue: Queue,
        kernel: Kernel,
        global_size: Sequence[int] = (1,),
        properties: LaunchProperties = (),
        **options: Unpack[LaunchOptions],
    ) -> OutEvent:
        """Launch with `properties`, as releases up to 2025.2 ask for it."""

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

    def kernel_suggest_max_cooperative_group_count(
        self, kernel: Kernel, device: Device, local_size: Sequence[int]
    ) -> int:
        """Return how many work-groups of that size a cooperative launch may have."""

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

    def command_buffer_retain_exp(self, commands: CommandBuffer) -> None:
        """Take another reference to the command buffer."""

    def command_buffer_release_exp(self, commands: CommandBuffer) -> None:
        """Give back a reference to the command buffer."""

    def command_buffer_finalize_exp(self, commands: CommandBuffer) -> None:
        """End the recording, so that the command buffer can be enqueued."""

    def enqueue_command_buffer_exp(
        self,
        queue: Queue,
        commands: CommandBuffer,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Run a finalized command buffer. The host first waits for its previous execution."""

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

    def command_buffer_append_usm_memcpy_exp(
        self,
        commands: CommandBuffer,
        destination: Pointer,
        source: Pointer,
        size: int,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_usm_memcpy` does."""

    def command_buffer_append_usm_fill_exp(
        self,
        commands: CommandBuffer,
        destination: Pointer,
        pattern: bytes,
        size: int,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_usm_fill` does."""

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

    def command_buffer_append_usm_advise_exp(
        self,
        commands: CommandBuffer,
        start: Pointer,
        size: int,
        advice: int = 0,
        **links: Unpack[Links],
    ) -> SyncPoint:
        """Record what `enqueue_usm_advise` does."""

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

    def graph_create_exp(self, context: Context) -> Graph:
        """Return an empty graph, for a queue to record into."""

    def graph_destroy_exp(self, graph: Graph) -> None:
        """Destroy the graph, however many calls have returned it."""

    def graph_is_empty_exp(self, graph: Graph) -> bool:
        """Return whether the graph holds no command."""

    def graph_instantiate_graph_exp(self, graph: Graph) -> ExecutableGraph:
        """Return the form of the graph that can be enqueued."""

    def graph_executable_graph_destroy_exp(self, graph: ExecutableGraph) -> None:
        """Destroy the executable graph."""

    def queue_begin_graph_capture_exp(self, queue: Queue) -> None:
        """Make the queue record its commands in a new graph."""

    def queue_begin_capture_into_graph_exp(self, queue: Queue, graph: Graph) -> None:
        """Make the queue record its commands in `graph`."""

    def queue_end_graph_capture_exp(self, queue: Queue) -> Graph:
        """Make the queue run its commands again, and return the graph that it recorded."""

    def queue_is_graph_capture_enabled_exp(self, queue: Queue) -> bool:
        """Return whether the queue is recording, which it also is once it has been forked."""

    def queue_get_graph_exp(self, queue: Queue) -> Graph:
        """Return the graph that the queue is recording."""

    def enqueue_graph_exp(
        self,
        queue: Queue,
        graph: ExecutableGraph,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Run the commands of an executable graph."""

    def device_get_native_handle(self, device: Device) -> ZeDevice:
        """Return the driver's device."""

    def context_get_native_handle(self, context: Context) -> ZeContext:
        """Return the driver's context."""

    def event_get_native_handle(self, event: Event) -> ZeEvent:
        """Return a driver event that is signalled when the event's command has run."""

    def event_create_with_native_handle(
        self, native: ZeEvent | None, context: Context, properties: NativeProperties | None = None
    ) -> Event:
        """Return an event with no queue. For a null `native` it is a new, signalled one."""

    def queue_get_native_handle(self, queue: Queue) -> NativeQueue:
        """Return an immediate list, or for a batched queue of v1 a command queue."""

    def queue_create_with_native_handle(
        self,
        native: NativeQueue,
        context: Context,
        device: Device,
        properties: NativeProperties | None = None,
        flags: int = 0,
    ) -> Queue:
        """Return a queue that runs its commands on the driver's list or queue `native`."""
