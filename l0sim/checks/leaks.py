"""Driver objects that are still alive at the end."""

from collections.abc import Callable, Collection

from l0sim.checks import rules
from l0sim.core.calls import Call
from l0sim.core.findings import Findings
from l0sim.device.registry import Registry


def report_leaks(
    registry: Registry,
    findings: Findings,
    kept_contexts: Collection[Call],
    judges: Callable[[Call], bool],
) -> None:
    """Report each live object, except in the contexts made by the calls in `kept_contexts`."""
    for handle in registry.everything():
        if handle.context.origin not in kept_contexts and judges(handle.origin):
            findings.add(
                rules.LEAK,
                handle.origin,
                f"{handle}, made by {handle.origin}, was never destroyed",
                cause=handle.kind,
                objects=[handle],
                within=handle.made_within,
            )
