"""Graphs and command buffers."""

from collections.abc import Callable
from typing import Any

from l0lab.replay.call import LoggedCall
from l0lab.replay.handlers.buffers import copy_of, fill_of, transfer_of
from l0lab.replay.handlers.commands import pattern_of
from l0lab.replay.handlers.programs import arguments_of, sizes_of
from l0lab.replay.handlers.table import enqueue, replays
from l0lab.replay.objects import Objects, Unknown
from l0lab.replay.sync_points import record


@replays("urGraphCreateExp")
def _graph_create(objects: Objects, call: LoggedCall) -> None:
    objects.bind("graph", call, call["phGraph"], objects.ur.graph_create_exp(objects.context(call)))


@replays("urGraphDestroyExp")
def _graph_destroy(objects: Objects, call: LoggedCall) -> None:
    objects.release("graph", call["hGraph"])


@replays("urGraphExecutableGraphDestroyExp")
def _executable_destroy(objects: Objects, call: LoggedCall) -> None:
    objects.release("executable_graph", call["hExecutableGraph"])


@replays("urQueueBeginGraphCaptureExp")
def _begin(objects: Objects, call: LoggedCall) -> None:
    objects.ur.queue_begin_graph_capture_exp(queue := objects.queue(call))
    objects.capturing.add(queue)


@replays("urQueueBeginCaptureIntoGraphExp")
def _begin_into(objects: Objects, call: LoggedCall) -> None:
    graph = objects.require("graph", call["hGraph"])
    objects.ur.queue_begin_capture_into_graph_exp(queue := objects.queue(call), graph)
    objects.capturing.add(queue)


@replays("urQueueEndGraphCaptureExp")
def _end(objects: Objects, call: LoggedCall) -> None:
    queue = objects.queue(call)
    if call.succeeded and queue not in objects.capturing:
        # It began before the log did, or through the driver.
        objects.assumed["graph capture"] += 1
        raise Unknown
    objects.capturing.discard(queue)
    graph = objects.ur.queue_end_graph_capture_exp(queue)
    if graph not in objects.held("graph"):
        objects.bind("graph", call, call["phGraph"], graph)


@replays("urQueueIsGraphCaptureEnabledExp")
def _is_capturing(objects: Objects, call: LoggedCall) -> None:
    # SYCL asks this of every adapter, so a refusal on either side means nothing.
    if call.succeeded and "v2" in objects.ur.adapter:
        objects.ur.queue_is_graph_capture_enabled_exp(objects.queue(call))
    else:
        raise Unknown


@replays("urGraphInstantiateGraphExp")
def _instantiate(objects: Objects, call: LoggedCall) -> None:
    executable = objects.ur.graph_instantiate_graph_exp(objects.require("graph", call["hGraph"]))
    objects.bind("executable_graph", call, call["phExecGraph"], executable)


@replays("urEnqueueGraphExp")
def _run_graph(objects: Objects, call: LoggedCall) -> None:
    graph = objects.require("executable_graph", call["hGraph"])
    enqueue(objects, call, objects.ur.enqueue_graph_exp, graph)


@replays("urCommandBufferCreateExp")
def _create(objects: Objects, call: LoggedCall) -> None:
    in_order = call["pCommandBufferDesc"].member("isInOrder")
    commands = objects.ur.command_buffer_create_exp(
        objects.context(call),
        objects.device(call["hDevice"]),
        in_order=bool(in_order and in_order.number),
    )
    objects.bind("command_buffer", call, call["phCommandBuffer"], commands)


@replays("urCommandBufferFinalizeExp")
def _finalize(objects: Objects, call: LoggedCall) -> None:
    commands = objects.require("command_buffer", call["hCommandBuffer"])
    objects.ur.command_buffer_finalize_exp(commands)
    objects.sync_points.pop(commands, None)


@replays("urEnqueueCommandBufferExp", "urCommandBufferEnqueueExp")
def _run(objects: Objects, call: LoggedCall) -> None:
    commands = objects.require("command_buffer", call["hCommandBuffer"])
    enqueue(objects, call, objects.ur.enqueue_command_buffer_exp, commands)


def _appends(name: str, method: str, arguments: Callable[[Objects, LoggedCall], Any]) -> None:
    @replays(f"urCommandBufferAppend{name}Exp")
    def handler(objects: Objects, call: LoggedCall) -> None:
        append = getattr(objects.ur, f"command_buffer_append_{method}_exp")
        record(objects, call, append, *arguments(objects, call))


def _span(objects: Objects, call: LoggedCall) -> tuple[Any, int]:
    return objects.pointer(call["pMemory"]), call["size"].number


def _usm_copy(objects: Objects, call: LoggedCall) -> tuple[Any, ...]:
    return objects.pointer(call["pDst"]), objects.pointer(call["pSrc"]), call["size"].number


def _usm_fill(objects: Objects, call: LoggedCall) -> tuple[Any, ...]:
    return objects.pointer(call["pMemory"]), pattern_of(call["patternSize"]), call["size"].number


_appends("USMMemcpy", "usm_memcpy", _usm_copy)
_appends("USMFill", "usm_fill", _usm_fill)
_appends("USMPrefetch", "usm_prefetch", _span)
_appends("USMAdvise", "usm_advise", _span)
_appends("MemBufferRead", "mem_buffer_read", transfer_of)
_appends("MemBufferWrite", "mem_buffer_write", transfer_of)
_appends("MemBufferCopy", "mem_buffer_copy", copy_of)
_appends("MemBufferFill", "mem_buffer_fill", fill_of)


@replays("urCommandBufferAppendKernelLaunchExp", "urCommandBufferAppendKernelLaunchWithArgsExp")
def _append_launch(objects: Objects, call: LoggedCall) -> None:
    global_size, options = sizes_of(call)
    if logged := call.get("pArgs"):
        options["arguments"] = arguments_of(objects, logged)
    append = objects.ur.command_buffer_append_kernel_launch_exp
    record(objects, call, append, objects.kernel(call), global_size, **options)
