"""The host and a kernel that meet at an atomic of system scope.

On x86 an atomic load or store is a plain instruction, so any access of the host's may be one. Nor
do we know what value it found, so whether that ordered the rest of the kernel's work stays open.
"""

from l0sim.device.commands import HostStep
from l0sim.device.history import Use
from l0sim.device.ordering import Node

_KEPT = 64


class Handshakes:
    def __init__(self) -> None:
        self._steps: dict[tuple[Node, bool], int] = {}
        """When the host first met each of the latest kernels, by whether it wrote."""

    def meet(self, first: Use, second: Use) -> bool:
        """Return whether two accesses are such a meeting, and so no race."""
        origin = first.access.origin
        if not (isinstance(second.node, HostStep) and origin and origin.host_may_join):
            return False
        steps, key, step = self._steps, (first.node, second.access.writes), second.node.issued_at
        steps[key] = min(steps.get(key, step), step)
        if len(steps) > _KEPT:
            del steps[next(iter(steps))]
        return True

    def doubt(self, earlier: Node, later: Node) -> str | None:
        """Return why a message between the host and a kernel may have ordered two of them."""
        for (kernel, wrote), step in self._steps.items():
            if step <= later.issued_at and kernel.is_or_follows(earlier):
                return "the host had read an atomic of a kernel's, which may have said it was done"
            if wrote and later.issued_at <= step and earlier.is_or_follows(kernel):
                return "the host then wrote an atomic of a kernel's, which that may have waited for"
        return None
