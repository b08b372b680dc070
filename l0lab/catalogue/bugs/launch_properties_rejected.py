"""A launch with a property that the device has is refused."""

from adapter import LaunchProperty, UrError
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import release
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim
from l0sim import KernelCode

GRID_SYNC = KernelCode("grid_sync", cooperative=True)


def launch_with_the_property(sim: Sim) -> None:
    queue, kernel = sim.queue(), sim.kernel(GRID_SYNC)
    properties = [(LaunchProperty.COOPERATIVE, 1)]
    try:
        release(
            sim,
            sim.ur.enqueue_kernel_launch_custom_exp(
                queue, kernel, [256], properties, local_size=[64], event=True
            ),
        )
        result = "SUCCESS"
    except UrError as error:
        result = error.result.name
    sim.expect(result, "SUCCESS", "a launch with COOPERATIVE on a device that has it")


def launch_through_its_own_entry_point(sim: Sim) -> None:
    queue, kernel = sim.queue(), sim.kernel(GRID_SYNC)
    release(
        sim,
        sim.ur.enqueue_cooperative_kernel_launch_exp(
            queue, kernel, [256], local_size=[64], event=True
        ),
    )


ENTRY = Entry(
    name="launch-properties-rejected",
    title="A launch with properties is refused, even if the device has them",
    adapter="v1",
    upstream="intel/llvm #18385, changed by 89778c1ce",
    story="""
        UR had three entry points for a launch: plain, cooperative and custom. Only the custom one
        took a property list, and the Level Zero adapters refused every call to it. So a
        cooperative launch worked through one entry point and failed through another.

        The change leaves one entry point, which reads the list and refuses only what the device
        lacks.
        """,
    cases=(
        Case("the COOPERATIVE property", launch_with_the_property, draws="SCENARIO-EXPECTATION"),
        Case(
            "the same on v2",
            launch_with_the_property,
            Setup(adapter="v2"),
            draws="SCENARIO-EXPECTATION",
        ),
        Case("the cooperative entry point", launch_through_its_own_entry_point, twin=True),
    ),
    figures=("zeCommandListAppendLaunchCooperativeKernel",),
)
