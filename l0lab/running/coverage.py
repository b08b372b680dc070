"""What a run checked, what it did not, and what keeps it from having a verdict."""

from typing import NamedTuple

from adapter.common.settings import NOT_MODELLED
from adapter.intel.releases import names_a_build
from l0lab.running.setup import Setup
from l0sim import Machine

_MAX_NAMED = 5
_OTHER_SCHEDULES, _OTHER_INTERLEAVINGS = "other schedules", "other interleavings"
UNMOVED_BYTES = "the bytes, which did not move"


class Coverage(NamedTuple):
    checked: list[str]
    not_checked: list[str]
    inconclusive: list[str]


def coverage_of(machine: Machine, setup: Setup, saw_ur_calls: bool) -> Coverage:
    """Return what holds for any kind of program. A replay and `exec` add their own limits."""
    reasons = [
        f"The fault {spec} never happened. This run had {points:,} point{'s' * (points != 1)} "
        "for its kind."
        for spec in machine.faults.unreached
        for points in [machine.faults.points[spec.partition(":")[0]]]
    ]
    if not machine.checks:
        reasons.append("The checks were off, so only a hang or a crash could be found.")
        return Coverage(["hangs", "crashes"], ["every other rule"], reasons)

    checked = ["the driver's rules", "races", "growth", "hangs", "crashes"]
    not_checked: list[str] = []
    checked += ["UR's promises"] * saw_ur_calls
    (checked if machine.ran_to_its_end else not_checked).append("leaks")
    if (threads := machine.scheduler.spawned + machine.scheduler.main_is_the_programs) > 1:
        not_checked.append(
            f"{_OTHER_INTERLEAVINGS}, as its {threads:,} threads ran under one schedule"
        )
    else:
        not_checked.append(_OTHER_SCHEDULES)
    if kernels := list(machine.ze.opaque_kernels):
        named = ", ".join(kernels[:_MAX_NAMED]) + ", ..." * (len(kernels) > _MAX_NAMED)
        not_checked.append(f"what kernels do with pointers that they do not declare ({named})")
    if not machine.moves_bytes:
        not_checked.append(UNMOVED_BYTES)
    return Coverage(checked, not_checked, reasons)


def is_about_schedules(unchecked: str) -> bool:
    """Whether a search makes up for it. The rest of such a text may hold the user's names."""
    return unchecked.startswith((_OTHER_SCHEDULES, _OTHER_INTERLEAVINGS))


def unheeded_variables(setup: Setup) -> list[str]:
    """Return what a Python adapter leaves unchecked of the variables that it was given."""
    ignored = [] if names_a_build(setup.adapter) else sorted(setup.env.keys() & NOT_MODELLED)
    return [f"the effect of {name}, which only Intel's binaries heed" for name in ignored]
