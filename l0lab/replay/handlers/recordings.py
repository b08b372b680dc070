"""Graphs and command buffers."""

from l0lab.replay.call import LoggedCall
from l0lab.replay.handlers.ordinary import make_call
from l0lab.replay.objects import Objects, Unknown


def begin_capture(objects: Objects, call: LoggedCall) -> None:
    make_call(objects, call)
    objects.capturing.add(objects.queue(call))


def end_capture(objects: Objects, call: LoggedCall) -> None:
    queue = objects.queue(call)
    if call.succeeded and queue not in objects.capturing:
        # It began before the log did, or through the driver.
        objects.assumed["graph capture"] += 1
        raise Unknown
    objects.capturing.discard(queue)
    graph = objects.ur.queue_end_graph_capture_exp(queue)
    if graph not in objects.held("graph"):
        objects.bind("graph", call, call["phGraph"], graph)


def query_capture(objects: Objects, call: LoggedCall) -> None:
    # SYCL asks this of every adapter, so a refusal on either side means nothing.
    if call.succeeded and "v2" in objects.ur.adapter:
        objects.ur.queue_is_graph_capture_enabled_exp(objects.queue(call))
    else:
        raise Unknown


def create_command_buffer(objects: Objects, call: LoggedCall) -> None:
    in_order, updatable, profiling = (
        bool((flag := call["pCommandBufferDesc"].member(name)) and flag.number)
        for name in ("isInOrder", "isUpdatable", "enableProfiling")
    )
    make_call(objects, call, in_order=in_order, updatable=updatable, profiling=profiling)


def finalize(objects: Objects, call: LoggedCall) -> None:
    commands = objects.require("command_buffer", call["hCommandBuffer"])
    objects.ur.command_buffer_finalize_exp(commands)
    objects.sync_points.pop(commands, None)
