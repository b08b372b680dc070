"""Command queues and their fences, and the wait for a whole device."""

from collections.abc import Sequence

from attrs import define

from l0sim.checks import rules
from l0sim.checks.reporting import Reporter
from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Flag, Op
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.objects import (
    CommandList,
    CommandQueue,
    Context,
    Fence,
)
from l0sim.device.registry import Registry
from l0sim.device.topology import Device
from l0sim.device.waiting import FOREVER, Waits
from l0sim.spec.structures import Layout
from l0sim.spec.types import CommandQueueMode, CommandQueuePriority, ZeResult, status
from l0sim.ze.declaration import ON_HOST, Needs, acts, creates, destroys, queries
from l0sim.ze.submitter import QUEUE_DESC, Submitter

_FENCE_DESC = Layout(0x12, "signalled:I&1")


@define(eq=False)
class Queues:
    _scheduler: Scheduler
    _executor: Executor
    _waits: Waits
    _registry: Registry
    _hooks: Hooks
    _submitter: Submitter
    _report: Reporter

    @creates("zeCommandQueueCreate", "context device", QUEUE_DESC, ">", needs=Needs.EVERYTHING)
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
        self._submitter.check_queue_desc(flags, mode, priority)
        stream = self._submitter.new_stream(device, ordinal, index)
        synchronous = mode == CommandQueueMode.SYNCHRONOUS
        return self._registry.add(CommandQueue(ordinal, stream, synchronous, index), context)

    @destroys("zeCommandQueueDestroy")
    def command_queue_destroy(self, queue: CommandQueue) -> None:
        """Destroy a queue, with no wait for its work."""
        self._registry.remove(queue)

    @acts("zeCommandQueueExecuteCommandLists", needs=Needs.EVERYTHING)
    def command_queue_execute_command_lists(
        self, queue: CommandQueue, lists: Sequence[CommandList], fence: Fence | None = None
    ) -> None:
        """Submit closed regular lists. `fence` is signalled once the queue's work has ended."""
        self._submitter.check(lists, queue)
        if fence is not None and fence.queue is not queue:
            problem = f"was given {fence} on {queue}, but it belongs to {fence.queue}"
            result = ZeResult.INVALID_SYNCHRONIZATION_OBJECT
            self._report.refuse(rules.FENCE_QUEUE, result, problem, about=[fence])
        commands = self._submitter.execute(queue.stream, lists)
        queue.work.add(*commands)
        if fence is not None:
            # The driver keeps a submission number, so submitting again re-arms the fence.
            fence.flag = Flag(fence)
            fence.work.clear()
            fence.work.add(*commands)
            cost_ns = queue.stream.device.profile.costs.control_ns
            marker = Op("fence signal", cost_ns, after_all=True, signal=fence.flag)
            marker.call = self._scheduler.caller()
            self._executor.submit(queue.stream, marker)
        if queue.synchronous:
            self._waits.for_streams(queue.stream)

    @acts("zeCommandQueueSynchronize", "queue timeout_ns:Q")
    def command_queue_synchronize(self, queue: CommandQueue, timeout_ns: int = FOREVER) -> ZeResult:
        """Wait for the work submitted so far. Return NOT_READY if the timeout comes first."""
        return status(self._waits.for_streams(queue.stream, timeout_ns=timeout_ns))

    @acts("zeDeviceSynchronize")
    def device_synchronize(self, device: Device) -> None:
        """Wait for all that was submitted on `device`, in any context. A tile is a device apart."""
        self._waits.for_streams(
            *(each for each in self._registry.streams() if each.device is device)
        )

    @queries("zeCommandQueueGetOrdinal", "queue >I")
    def command_queue_get_ordinal(self, queue: CommandQueue) -> int:
        """Return the ordinal of its group of engines."""
        return queue.ordinal

    @queries("zeCommandQueueGetIndex", "queue >I")
    def command_queue_get_index(self, queue: CommandQueue) -> int:
        """Return the index of its engine in that group."""
        return queue.queue_index

    @creates("zeFenceCreate", "queue", _FENCE_DESC, ">", needs=ON_HOST | Needs.RESOURCES)
    def fence_create(self, queue: CommandQueue, signalled: bool = False) -> Fence:
        """Return a fence for submissions to `queue`."""
        fence = Fence(queue)
        if signalled:
            fence.flag = Flag(fence, is_set=True)
        queue.fences[fence] = None
        return self._registry.add(fence, queue.context)

    @destroys("zeFenceDestroy")
    def fence_destroy(self, fence: Fence) -> None:
        """Destroy a fence, which must outlive its submission."""
        self._registry.remove(fence)
        del fence.queue.fences[fence]

    @acts("zeFenceReset")
    def fence_reset(self, fence: Fence) -> None:
        """Make a fence unsignalled, as if it had never been submitted."""
        for hook in self._hooks.resetting:
            hook(fence)
        fence.flag = None
        fence.work.clear()

    @acts("zeFenceQueryStatus")
    def fence_query_status(self, fence: Fence) -> ZeResult:
        """Return SUCCESS if its latest submission has ended, and else NOT_READY."""
        # An unsubmitted fence is polled too, so that a loop around this call is caught.
        return status(self._waits.poll(fence.flag or Flag(fence)))

    @acts("zeFenceHostSynchronize", "fence timeout_ns:Q")
    def fence_host_synchronize(self, fence: Fence, timeout_ns: int = FOREVER) -> ZeResult:
        """Wait for a fence. One that is not submitted gives NOT_READY at once, as in the driver."""
        if fence.flag is None:
            if timeout_ns:
                problem = f"waited for {fence}, which is not submitted"
                self._report(rules.FENCE_UNSUBMITTED, problem, "It returned NOT_READY at once.")
            return status(self._waits.poll(Flag(fence)))
        return status(self._waits.for_flag(fence.flag, timeout_ns))
