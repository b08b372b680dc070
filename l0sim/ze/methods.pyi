# `make generate` writes this file from the declarations on the API's parts.

from collections.abc import Callable, Sequence

from l0sim.compiled.programs import Program
from l0sim.device.kernels import KernelCode
from l0sim.device.memory import MemoryType, Pointer
from l0sim.device.objects import (
    CommandList,
    CommandQueue,
    Context,
    Event,
    EventPool,
    ExecutableGraph,
    Fence,
    Graph,
    Kernel,
    Module,
)
from l0sim.device.topology import Device, QueueGroup
from l0sim.device.waiting import FOREVER
from l0sim.spec.types import (
    CommandQueueFlag,
    CommandQueueMode,
    CommandQueuePriority,
    DeviceProperties,
    DriverProperties,
    EventPoolFlag,
    KernelTimestamp,
    LaunchChange,
    ZeResult,
)

class DriverMethods:
    def event_pool_create(
        self,
        context: Context,
        count: int,
        flags: int = EventPoolFlag.HOST_VISIBLE,
        devices: Sequence[Device] = (),
        counter_based: int | None = None,
        interrupt: bool = False,
    ) -> EventPool:
        """Return a pool for `devices`, or for all.

        `counter_based` holds the `CounterFlag` bits of that extension, where 0 means IMMEDIATE.
        """

    def event_pool_destroy(self, pool: EventPool) -> None:
        """Destroy a pool, which must outlive its events."""

    def event_create(
        self, pool: EventPool, index: int, signal_scope: int = 0, wait_scope: int = 0
    ) -> Event:
        """Return an unsignalled event, or a complete one if the pool is counter-based.

        Caches are not modelled. A signal scope only makes an appended signal or reset a barrier.
        """

    def counter_based_event_create2(
        self, context: Context, device: Device, flags: int, interrupt: bool = False
    ) -> Event:
        """Return a complete counter-based event that has no pool.

        `flags` are `CounterFlag` bits. With neither kind of list among them, IMMEDIATE is meant.
        """

    def event_destroy(self, event: Event) -> None:
        """Destroy an event, which frees its slot in its pool."""

    def event_host_signal(self, event: Event) -> None:
        """Signal an event from the host. A counter-based one is refused."""

    def event_host_reset(self, event: Event) -> None:
        """Make an event unsignalled. A counter-based one is refused."""

    def event_host_synchronize(self, event: Event, timeout_ns: int = FOREVER) -> ZeResult:
        """Wait for an event's signal. Return NOT_READY if the timeout comes first."""

    def event_query_status(self, event: Event) -> ZeResult:
        """Return SUCCESS if the event is signalled, and else NOT_READY."""

    def event_query_kernel_timestamp(self, event: Event) -> KernelTimestamp | None:
        """Return when the signalling command ran, or None for NOT_READY.

        A counter-based event has stamps of its own for each signal. The driver waits up to five
        seconds for those, and keeps them until the next signal is appended.
        """

    def command_queue_create(
        self,
        context: Context,
        device: Device,
        ordinal: int = 0,
        index: int = 0,
        flags: int = 0,
        mode: CommandQueueMode = CommandQueueMode.DEFAULT,
        priority: CommandQueuePriority = CommandQueuePriority.NORMAL,
    ) -> CommandQueue:
        """Return a queue. Its flags and priority do not affect the model."""

    def command_queue_destroy(self, queue: CommandQueue) -> None:
        """Destroy a queue, with no wait for its work."""

    def command_queue_execute_command_lists(
        self, queue: CommandQueue, lists: Sequence[CommandList], fence: Fence | None = None
    ) -> None:
        """Submit closed regular lists. `fence` is signalled once the queue's work has ended."""

    def command_queue_synchronize(self, queue: CommandQueue, timeout_ns: int = FOREVER) -> ZeResult:
        """Wait for the work submitted so far. Return NOT_READY if the timeout comes first."""

    def device_synchronize(self, device: Device) -> None:
        """Wait for all that was submitted on `device`, in any context. A tile is a device apart."""

    def command_queue_get_ordinal(self, queue: CommandQueue) -> int:
        """Return the ordinal of its group of engines."""

    def command_queue_get_index(self, queue: CommandQueue) -> int:
        """Return the index of its engine in that group."""

    def fence_create(self, queue: CommandQueue, signalled: bool = False) -> Fence:
        """Return a fence for submissions to `queue`."""

    def fence_destroy(self, fence: Fence) -> None:
        """Destroy a fence, which must outlive its submission."""

    def fence_reset(self, fence: Fence) -> None:
        """Make a fence unsignalled, as if it had never been submitted."""

    def fence_query_status(self, fence: Fence) -> ZeResult:
        """Return SUCCESS if its latest submission has ended, and else NOT_READY."""

    def fence_host_synchronize(self, fence: Fence, timeout_ns: int = FOREVER) -> ZeResult:
        """Wait for a fence. One that is not submitted gives NOT_READY at once, as in the driver."""

    def command_list_create(
        self,
        context: Context,
        device: Device,
        ordinal: int = 0,
        flags: int = 0,
        mutable: int | None = None,
    ) -> CommandList:
        """Return a regular list. `flags` are `CommandListFlag` bits.

        Any number for `mutable` makes it a mutable one, as that extension has no flag yet.
        """

    def command_list_create_immediate(
        self,
        context: Context,
        device: Device,
        ordinal: int = 0,
        index: int = 0,
        flags: int = 0,
        mode: CommandQueueMode = CommandQueueMode.DEFAULT,
        priority: CommandQueuePriority = CommandQueuePriority.NORMAL,
    ) -> CommandList:
        """Return an immediate list. `flags` are `CommandQueueFlag` bits."""

    def command_list_is_immediate(self, command_list: CommandList) -> bool:
        """Return whether its appends run with no execute."""

    def command_list_get_device_handle(self, command_list: CommandList) -> Device:
        """Return the device that it was made for."""

    def command_list_get_ordinal(self, command_list: CommandList) -> int:
        """Return the ordinal of its group of engines."""

    def command_list_immediate_get_index(self, command_list: CommandList) -> int:
        """Return the index of an immediate list's engine in its group."""

    def command_list_immediate_get_flags(self, command_list: CommandList) -> CommandQueueFlag:
        """Return the flags that an immediate list was made with."""

    def command_list_close(self, command_list: CommandList) -> None:
        """Make a regular list ready to execute. An immediate one stays open."""

    def command_list_reset(self, command_list: CommandList) -> None:
        """Empty a list, and open it for appends."""

    def command_list_destroy(self, command_list: CommandList) -> None:
        """Destroy a list. An immediate one first waits for its work."""

    def command_list_host_synchronize(
        self, command_list: CommandList, timeout_ns: int = FOREVER
    ) -> ZeResult:
        """Wait for an immediate list's work. Return NOT_READY if the timeout comes first."""

    def command_list_immediate_append_command_lists_exp(
        self,
        command_list: CommandList,
        lists: Sequence[CommandList],
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Run closed regular lists in an immediate one, between `wait` and `signal`."""

    def command_list_append_barrier(
        self, command_list: CommandList, signal: Event | None = None, wait: Sequence[Event] = ()
    ) -> None:
        """Append a barrier. As in the driver, it is a full one even with a wait list."""

    def command_list_append_wait_on_events(
        self, command_list: CommandList, events: Sequence[Event]
    ) -> None:
        """Append a wait, which holds back every later command of the list."""

    def command_list_append_signal_event(self, command_list: CommandList, event: Event) -> None:
        """Append a signal, which follows all earlier commands as a barrier does.

        It may overtake them only on an out-of-order compute list, if its event has neither a
        signal scope nor timestamps.
        """

    def command_list_append_event_reset(self, command_list: CommandList, event: Event) -> None:
        """Append a reset. It follows what a signal would, and ends before later commands start."""

    def command_list_append_write_global_timestamp(
        self,
        command_list: CommandList,
        destination: Pointer,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a write of the device's ticks, as eight little-endian bytes."""

    def command_list_append_query_kernel_timestamps(
        self,
        command_list: CommandList,
        destinations: Sequence[tuple[Event, Pointer]],
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a write of each event's four stamps, as they are by then, to its destination."""

    def command_list_append_host_function(
        self,
        command_list: CommandList,
        function: Callable[[], object],
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a call of `function`, after all earlier commands and before all later ones.

        It may use `Host.read` and `Host.write`. A call that takes simulated time, as every driver
        call does, raises `RuntimeError` in it. An exception that leaves it ends the run.
        """

    def command_list_append_memory_copy(
        self,
        command_list: CommandList,
        destination: Pointer,
        source: Pointer,
        size: int,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a copy.

        On an immediate list, a small copy between pageable and device memory is done by the CPU,
        so the call blocks until that copy has run. Under the `timed` schedule, so is a smaller one
        of host USM that has nothing to wait for. That orders nothing, as no program can rely on it.
        """

    def command_list_append_memory_copy_region(
        self,
        command_list: CommandList,
        destination: Pointer,
        destination_pitch: int,
        source: Pointer,
        source_pitch: int,
        width: int,
        height: int,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a copy of `height` rows of `width` bytes. The pointers name the first rows."""

    def command_list_append_memory_fill(
        self,
        command_list: CommandList,
        destination: Pointer,
        pattern: bytes,
        size: int,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a fill of `size` bytes with `pattern`, repeated."""

    def command_list_append_memory_prefetch(
        self, command_list: CommandList, pointer: Pointer, size: int
    ) -> None:
        """Append a hint. Migration is not modelled, so it only takes its place in the list."""

    def command_list_append_mem_advise(
        self, command_list: CommandList, device: Device, pointer: Pointer, size: int, advice: int
    ) -> None:
        """Append a hint, as a prefetch does. No `MemoryAdvice` affects the model."""

    def command_list_append_launch_kernel(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Sequence[int] = (1, 1, 1),
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a launch, with the arguments that the kernel has now."""

    def command_list_append_launch_cooperative_kernel(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Sequence[int] = (1, 1, 1),
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """The real driver checks the count only if the kernel needs it. This one always does."""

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

    def command_list_append_launch_kernel_indirect(
        self,
        command_list: CommandList,
        kernel: Kernel,
        groups: Pointer,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a launch that reads its three counts of groups, of 32 bits each, as it runs."""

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

    def command_list_get_next_command_id_exp(
        self, command_list: CommandList, flags: int = 0, kernels: Sequence[Kernel] = ()
    ) -> int:
        """Return the id of the launch that is appended next.

        `flags` are the `MutableFlag` bits that it allows, and `kernels` those that it may become.
        With no flag it allows all but another kernel.
        """

    def command_list_update_mutable_commands_exp(
        self, command_list: CommandList, changes: Sequence[LaunchChange]
    ) -> None:
        """Change the arguments and sizes of launches. The list must be closed again."""

    def command_list_update_mutable_command_kernels_exp(
        self, command_list: CommandList, kernels: Sequence[tuple[int, Kernel]]
    ) -> None:
        """Give each command another kernel, whose arguments and sizes must then be set anew."""

    def command_list_update_mutable_command_signal_event_exp(
        self, command_list: CommandList, command: int, signal: Event | None
    ) -> None:
        """Have the launch signal another event."""

    def command_list_update_mutable_command_wait_events_exp(
        self, command_list: CommandList, command: int, wait: Sequence[Event]
    ) -> None:
        """Have the launch wait for other events."""

    def graph_create(self, context: Context) -> Graph:
        """Return an empty graph to capture into."""

    def graph_destroy(self, graph: Graph) -> None:
        """Destroy a graph, which ends its capture if that is open."""

    def graph_is_empty(self, graph: Graph) -> bool:
        """Return whether it holds no command. One with an unjoined fork is refused."""

    def command_list_begin_graph_capture(self, command_list: CommandList) -> None:
        """Record the list's appends in a new graph, and run none of them."""

    def command_list_begin_capture_into_graph(
        self, command_list: CommandList, graph: Graph
    ) -> None:
        """Record the list's appends in `graph`, which must be empty, and run none of them."""

    def command_list_end_graph_capture(self, command_list: CommandList) -> Graph:
        """End the capture on this list, which began it, and on all its forks.

        GRAPH_UNJOINED_FORKS ends it too. The graph is then the error's `output`.
        """

    def command_list_is_graph_capture_enabled(self, command_list: CommandList) -> bool:
        """True on a fork too, from its first captured wait until the whole capture ends."""

    def command_list_get_graph(self, command_list: CommandList) -> Graph:
        """Return the graph that the list is capturing into."""

    def graph_instantiate(self, graph: Graph) -> ExecutableGraph:
        """Return a graph that can be replayed, from one whose capture has ended."""

    def executable_graph_destroy(self, executable: ExecutableGraph) -> None:
        """Destroy an executable graph, which must outlive its replays."""

    def command_list_append_graph(
        self,
        command_list: CommandList,
        executable: ExecutableGraph,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Replay a graph, after its previous replay. `signal` follows all its branches.

        The primary branch runs in this list, and each fork on the engine that it was captured on.
        """

    def driver_get_properties(self) -> DriverProperties:
        """Return the driver's version and extensions.

        The version is its string's. A driver without that tells only of 1.3 and its build.
        """

    def device_get(self) -> list[Device]:
        """Return the root devices."""

    def device_get_sub_devices(self, device: Device) -> list[Device]:
        """Return the tiles of a composite card, and else none."""

    def device_get_root_device(self, device: Device) -> Device | None:
        """Return the card of a tile, or None for a root device."""

    def device_get_properties(self, device: Device) -> DeviceProperties:
        """Return what the profile says of the device."""

    def device_get_command_queue_group_properties(self, device: Device) -> list[QueueGroup]:
        """Return the groups of engines. A group's position is its ordinal."""

    def device_can_access_peer(self, device: Device, peer: Device) -> bool:
        """Return whether `device` can reach the memory of `peer`."""

    def context_create(self) -> Context:
        """Return a context over every device."""

    def context_destroy(self, context: Context) -> None:
        """Destroy a context, which must outlive its objects."""

    def mem_alloc_host(
        self, context: Context, size: int, *, alignment: int = 0, relaxed: bool = False
    ) -> Pointer:
        """Return zeroed memory on the host, which every device can reach.

        Unless limits are `relaxed`, no allocation may be above the device's `max_alloc_bytes`.
        """

    def mem_alloc_device(
        self,
        context: Context,
        size: int,
        device: Device,
        *,
        alignment: int = 0,
        relaxed: bool = False,
    ) -> Pointer:
        """Return zeroed memory on `device`, which the host cannot touch."""

    def mem_alloc_shared(
        self,
        context: Context,
        size: int,
        device: Device | None = None,
        *,
        alignment: int = 0,
        relaxed: bool = False,
    ) -> Pointer:
        """Return zeroed memory for the host and the devices alike."""

    def mem_free(self, context: Context, pointer: Pointer) -> None:
        """Free memory at once, whether or not commands still use it."""

    def mem_free_ext(self, context: Context, pointer: Pointer, policy: int) -> None:
        """Free memory that submitted commands may still use. `policy` holds `FreePolicy` bits.

        BLOCKING waits for those commands. DEFER returns at once, and the device has the room
        back when they have ended. With neither, this is `mem_free`.
        """

    def mem_get_alloc_properties(
        self, context: Context, pointer: Pointer
    ) -> tuple[MemoryType, Device | None]:
        """Return the memory's type and device. It is UNKNOWN unless it is live USM."""

    def module_create(
        self, context: Context, device: Device, code: Sequence[KernelCode] | bytes | Program
    ) -> Module:
        """Return a module of Python kernels, or of SPIR-V, which is built at its first launch."""

    def module_destroy(self, module: Module) -> None:
        """Destroy a module. Its kernels go on working."""

    def module_get_global_pointer(self, module: Module, name: str) -> tuple[Pointer, int]:
        """Return a variable of a SPIR-V module as device memory, and its size."""

    def kernel_create(self, module: Module, name: str) -> Kernel:
        """Return the module's kernel of that name, with no arguments set."""

    def kernel_destroy(self, kernel: Kernel) -> None:
        """Destroy a kernel, which must outlive the regular lists that launch it."""

    def kernel_set_argument_value(self, kernel: Kernel, index: int, value: object) -> None:
        """Set an argument for later launches: a `Pointer`, or any value for the body."""

    def kernel_suggest_group_size(
        self, kernel: Kernel, global_size: Sequence[int]
    ) -> tuple[int, ...]:
        """Return a group size that divides `global_size` and fits the device."""

    def kernel_set_group_size(self, kernel: Kernel, size: Sequence[int]) -> None:
        """Set the work-items of a group in each dimension, for later launches."""

    def kernel_set_global_offset_exp(self, kernel: Kernel, offset: Sequence[int]) -> None:
        """Set it for later launches. A Python kernel stands for the whole range, and gets none."""

    def kernel_suggest_max_cooperative_group_count(self, kernel: Kernel) -> int:
        """Return how many groups of the kernel's current size can run all at once."""

    def kernel_scheduling_hint_exp(self, kernel: Kernel, flags: int) -> None:
        """Take `SchedulingHint` bits. Hardware threads are not modelled, so they change nothing."""
