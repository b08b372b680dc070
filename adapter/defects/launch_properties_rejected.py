"""Before 89778c1ce, only the custom entry point took properties, and Level Zero refused it."""

from adapter.api.commands import Launch
from adapter.api.handles import unsupported
from adapter.api.types import LaunchCapability
from adapter.common.launch_properties import LaunchMode, launch_mode
from adapter.defects.defect import FIRST, Defect, seen


def by_entry_point(launch: Launch, granted: LaunchCapability) -> LaunchMode:
    if launch.entry_point == "urEnqueueCooperativeKernelLaunchExp":
        return {"cooperative": True}
    if launch.properties or launch.entry_point == "urEnqueueKernelLaunchCustomExp":
        unsupported("launch with properties")
    return {}


DEFECT = Defect(
    "launch-properties-rejected",
    ["v1", "v2"],
    [launch_mode.replaced_by(by_entry_point)],
    shipped=seen(FIRST, "2025.2.2"),
)
