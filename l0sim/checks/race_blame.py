"""Whose fault a race is, where its memory or its author tells more than its order does."""

from l0sim.checks.arbiter import Arbiter, Ruling
from l0sim.checks.race_words import Race, is_a_buffers_own_call
from l0sim.core.calls import Call
from l0sim.core.places import Stack
from l0sim.device.commands import Command, HostStep
from l0sim.device.history import Use

_READS_FOR_THE_PROGRAM = "urMemBufferCreate"
_UNDECLARED = (
    "SYCL orders a buffer's commands by their accessors. Missing: an accessor that allows the "
    "write, and covers those bytes."
)
_NOT_PASSED_ON = (
    "Both are dpnp's work on one queue, and oneMKL submitted the second without that dependency. "
    "A wait on the queue between the two operations avoids it."
)
_NOT_TOLD = "SYCL derives the order of a buffer's commands itself, and did not tell UR of this one."


def rule_on(race: Race, arbiter: Arbiter) -> Ruling:
    later = race.second.node
    if isinstance(later, HostStep):
        call = later.call
        ruling = arbiter.judge(race.earlier, call, later.issued_at)
        if ruling.blame == "program" and call.is_of_ur and call.function != _READS_FOR_THE_PROGRAM:
            return Ruling("adapter", (f"The access under {call} is the adapter's own work.",))
        return ruling
    assert isinstance(later, Command)
    ruling = arbiter.judge(race.earlier, later)
    if ruling.blame == "program" and _is_dpnps_to_order(race.earlier.call, later.call):
        return Ruling("runtime", (_NOT_PASSED_ON,))
    under_sycl = race.is_of_sycl or arbiter.reads_a_sycl_log
    if not (ruling.blame == "program" and under_sycl and race.is_on_a_buffer):
        return ruling
    if _is_declared(race.first) and _is_declared(race.second):
        return Ruling("runtime", (_NOT_TOLD,))
    return Ruling("program", (_UNDECLARED,))


def _is_dpnps_to_order(first: Call, second: Call) -> bool:
    """dpnp gives oneMKL the events of its earlier work on a queue, so a user has no say in it."""
    earlier, later = first.where, second.where
    return (
        isinstance(earlier, Stack)
        and isinstance(later, Stack)
        and first.subject is second.subject
        and (earlier.through_dpnp and later.through_dpnp and later.through_onemkl)
    )


def _is_declared(use: Use) -> bool:
    """Whether SYCL is sure to have known of this access to a buffer."""
    intent, access = use.node.asked, use.access
    if is_a_buffers_own_call(use):
        return True
    if intent is None or (access.origin and access.origin.base is None):
        return False
    return intent.declares_writes if access.writes else intent.declares_reads
