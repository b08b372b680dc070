"""From a launch's property list to the way in which it is launched."""

from typing import TypedDict

from adapter.api.commands import Launch
from adapter.api.types import LaunchCapability, LaunchProperty, UrError, UrResult
from adapter.steps import step


class LaunchMode(TypedDict, total=False):
    """The driver's launch parameters. It is empty for an ordinary launch."""

    cooperative: bool
    cluster: tuple[int, ...]
    work_group_memory_bytes: int
    serialize: bool


@step
def launch_mode(launch: Launch, granted: LaunchCapability) -> LaunchMode:
    """Any launch may have properties, and is refused one that the device lacks."""
    mode: LaunchMode = {}
    for key, value in launch.properties:
        if key is LaunchProperty.IGNORE or (key is LaunchProperty.COOPERATIVE and not value):
            continue
        if LaunchCapability[key.name] not in granted:
            # Upstream stops reading at a cooperative launch, so it refuses nothing after that.
            if mode.get("cooperative"):
                continue
            reason = f"the device does not have the launch property {key.name}"
            raise UrError(UrResult.UNSUPPORTED_FEATURE, reason)
        match key:
            case LaunchProperty.COOPERATIVE:
                mode["cooperative"] = True
            case LaunchProperty.CLUSTER_DIMENSION:
                mode["cluster"] = tuple(value)
            case LaunchProperty.WORK_GROUP_MEMORY:
                mode["work_group_memory_bytes"] = value
            case LaunchProperty.OPPORTUNISTIC_QUEUE_SERIALIZE:
                mode["serialize"] = bool(value)
    return mode
