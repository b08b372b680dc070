"""The handler of each function that a replay makes.

A declared function needs no line here, unless its arguments or its result have to be interpreted.
"""

from collections.abc import Callable, Mapping

from adapter.contract.records import Role
from adapter.ur.functions import FUNCTIONS
from l0lab.replay.call import LoggedCall
from l0lab.replay.handlers import lifetimes, memory, native, programs, recordings, waits
from l0lab.replay.handlers.ordinary import is_ordinary, make_call
from l0lab.replay.objects import Objects

Handler = Callable[[Objects, LoggedCall], object]

_BY_ROLE: Mapping[Role, Handler] = {
    Role.RETAIN: lifetimes.retain,
    Role.RELEASE: lifetimes.release,
    Role.ALLOCATION: memory.allocate,
    Role.FREE: memory.free,
    Role.ORDERED_ALLOCATION: memory.allocate,
    Role.ORDERED_FREE: memory.free_in_order,
    Role.CAPTURE_START: recordings.begin_capture,
}
_BY_NAME: Mapping[str, Handler] = {
    "urDeviceGet": lifetimes.list_devices,
    "urDeviceGetSelected": lifetimes.list_devices,
    "urDevicePartition": lifetimes.partition_device,
    "urContextCreate": lifetimes.create_context,
    "urContextCreateWithNativeHandle": lifetimes.create_context,
    "urQueueCreate": lifetimes.create_queue,
    "urQueueCreateWithNativeHandle": lifetimes.create_queue,
    "urUSMPoolCreate": lifetimes.create_pool,
    "urUSMPoolCreateExp": lifetimes.create_pool,
    lifetimes.DEFAULT_POOL: lifetimes.lend_pool,
    "urEventCreateExp": lifetimes.create_event,
    lifetimes.SIGNALLING_BARRIER: lifetimes.barrier,
    "urEventWait": waits.wait_for_events,
    "urDeviceWaitExp": waits.wait_for_device,
    "urEventGetInfo": waits.query_event,
    "urEventGetProfilingInfo": waits.query_time,
    "urQueueGetInfo": waits.query_queue,
    "urEventGetNativeHandle": native.export_event,
    "urEventCreateWithNativeHandle": native.import_event,
    "urEnqueueUSMPrefetch": memory.prefetch,
    "urMemBufferCreate": memory.create_buffer,
    "urMemBufferPartition": memory.partition_buffer,
    "urEnqueueMemBufferMap": memory.map_buffer,
    "urEnqueueMemUnmap": memory.unmap_buffer,
    "urProgramCreateWithIL": programs.create_program,
    "urProgramCreateWithBinary": programs.create_program,
    "urProgramCreateWithNativeHandle": programs.create_built_program,
    "urProgramLink": programs.create_built_program,
    "urProgramLinkExp": programs.create_built_program,
    "urProgramBuild": programs.build,
    "urProgramBuildExp": programs.build,
    "urKernelCreate": programs.create_kernel,
    "urKernelCreateWithNativeHandle": programs.create_kernel,
    "urKernelSetArgValue": programs.set_value,
    "urKernelSetArgLocal": programs.set_value,
    "urKernelSetArgSampler": programs.set_value,
    "urEnqueueKernelLaunch": programs.launch,
    "urEnqueueKernelLaunchCustomExp": programs.launch,
    "urEnqueueCooperativeKernelLaunchExp": programs.launch_cooperatively,
    "urEnqueueKernelLaunchWithArgsExp": programs.launch_with_arguments,
    "urCommandBufferAppendKernelLaunchExp": programs.append_launch,
    "urCommandBufferAppendKernelLaunchWithArgsExp": programs.append_launch,
    "urCommandBufferUpdateKernelLaunchExp": programs.update_launches,
    "urCommandBufferCreateExp": recordings.create_command_buffer,
    "urCommandBufferFinalizeExp": recordings.finalize,
    "urQueueEndGraphCaptureExp": recordings.end_capture,
    "urQueueIsGraphCaptureEnabledExp": recordings.query_capture,
}
LEFT_OUT = frozenset(
    {
        "urDeviceGetInfo",
        "urDeviceGetNativeHandle",
        "urContextGetNativeHandle",
        "urQueueGetNativeHandle",
        "urKernelSuggestMaxCooperativeGroupCount",
        "urGraphIsEmptyExp",
        "urQueueGetGraphExp",
    }
)
"""Queries whose answers a replay has no use for."""

HANDLERS: Mapping[str, Handler] = {
    **{
        name: _BY_ROLE.get(function.role, make_call)
        for name, function in FUNCTIONS.items()
        if name not in LEFT_OUT and is_ordinary(function)
    },
    **_BY_NAME,
}
