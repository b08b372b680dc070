"""Whose fault it is that the device does not order two things, and what would order them."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from attrs import define

from l0sim.checks import cures
from l0sim.core.calls import Call
from l0sim.core.findings import Blame, Evidence
from l0sim.device.commands import Command
from l0sim.device.objects import Kernel
from l0sim.device.ordering import Order


class Ruling(NamedTuple):
    blame: Blame | None
    """None where nothing but the calls themselves can tell."""
    evidence: tuple[Evidence, ...] = ()
    is_promised: bool = False
    """Whether the program did order the two."""


class Promises(Protocol):
    """A layer above the driver, which knows what order the program asked for."""

    def between(self, earlier: Command, later: Command | Call, step: int) -> Ruling:
        """Rule on two that the device leaves unordered. `step` dates a call that is no command."""


@define(eq=False)
class Arbiter:
    order: Order
    _readable: Callable[[str], str]
    promises: Promises | None = None
    reads_a_sycl_log: bool = False
    """A log has no stacks that would show it."""

    def judge(self, earlier: Command, later: Command | Call, step: int | None = None) -> Ruling:
        """Rule on `later`, which does not follow `earlier`. The evidence ends with the cure.

        A call is the host's act at that `step` of the order, which by default is now.
        """
        step = self.order.step if step is None else step
        ruling = self.promises.between(earlier, later, step) if self.promises else Ruling(None)
        if ruling.blame == "adapter":
            cure = cures.for_the_driver(earlier, later, "What the driver was not given:")
        else:
            cure = cures.for_the_user(earlier, later)
        return ruling._replace(evidence=(*ruling.evidence, cure))

    def kernel_of(self, command: Command) -> str | None:
        """Return the name of the kernel that it runs, as its author wrote it."""
        match command.op.handles:
            case [Kernel(code=code), *_]:
                return self._readable(code.name)
        return None
