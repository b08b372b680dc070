"""The commands that only v2 has, as `Work`."""

from typing import cast

from adapter.api.commands import HostTask, RunGraph
from adapter.api.types import CommandType
from adapter.common import planning
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.work import Work
from adapter.v2.graph import ExecutableGraph


def _host_task(task: HostTask, context: Context, device: Device) -> Work:
    append = context.driver.command_list_append_host_function
    return Work(CommandType.HOST_TASK_EXP, append, (task.function,))


def _run_graph(run: RunGraph, context: Context, device: Device) -> Work:
    graph = cast(ExecutableGraph, run.graph)
    return Work(
        CommandType.ENQUEUE_GRAPH_EXP, context.driver.command_list_append_graph, (graph.ze,)
    )


PLANNERS = planning.Planners({**planning.PLANNERS, HostTask: _host_task, RunGraph: _run_graph})
