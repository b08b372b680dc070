"""Appending a logged command to a command buffer, between its sync points."""

from collections.abc import Callable
from typing import Any

from l0lab.replay.call import LoggedCall
from l0lab.replay.objects import Objects


def record(
    objects: Objects, call: LoggedCall, append: Callable[..., Any], *args: object, **options: object
) -> None:
    """Call `append` with the logged command buffer and sync points around `args`."""
    commands, output = objects.require("command_buffer", call["hCommandBuffer"]), call["pSyncPoint"]
    points = objects.sync_points[commands]
    logged = [item.number for item in call["pSyncPointWaitList"].items]
    # The tracing layer prints only the first of these, so the others must be assumed.
    complete = len(logged) >= call["numSyncPointsInWaitList"].number
    after = [points[number] for number in (logged if complete else points) if number in points]
    point = append(commands, *args, after=after, sync_point=not output.is_null, **options)
    if point is not None and call.succeeded:
        points[output.target.number] = point
