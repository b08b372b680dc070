"""Whose fault it is that the device does not order two things, and what would order them."""

from typing import NamedTuple, Protocol

from l0sim.checks import cures
from l0sim.core.calls import Call
from l0sim.core.findings import Blame, Evidence
from l0sim.core.kernel_names import readable
from l0sim.core.sight import Sight
from l0sim.device.commands import Command
from l0sim.device.intents import Intents
from l0sim.device.objects import Kernel
from l0sim.device.ordering import Order

_LUCK = "It passes on this adapter by luck: that happens to order them, but nothing promises so."


class Ruling(NamedTuple):
    blame: Blame | None
    """None where nothing but the calls themselves can tell."""
    evidence: tuple[Evidence, ...] = ()


class Promises(Protocol):
    """A layer above the driver, which knows what order the program asked for."""

    def between(self, earlier: Command, later: Command | Call, step: int) -> Ruling:
        """Rule on two that are in no sure order. `step` dates a call that is no command."""

    def is_asked_for(self, command: Command) -> bool:
        """Whether it is work that the program asked for, and not that layer's own."""


class Arbiter:
    def __init__(self, order: Order, sight: Sight) -> None:
        self.order = order
        self.sight = sight
        self.intents = Intents(order, sight.miss)
        self.promises: Promises | None = None
        self.reads_a_sycl_log = False
        """A log has no stacks that would show it."""

    def judge(self, earlier: Command, later: Command | Call, step: int | None = None) -> Ruling:
        """Rule on `later`, which is not safe after `earlier`. The evidence ends with the cure.

        A call is the host's act at that `step` of the order, which by default is now.
        """
        step = self.order.step if step is None else step
        ruling = self.promises.between(earlier, later, step) if self.promises else Ruling(None)
        if ruling.blame == "adapter":
            cure = cures.for_the_driver(earlier, later, "The driver was not given:")
            return ruling._replace(evidence=(*ruling.evidence, cure))
        is_lucky = later.follows(earlier) if isinstance(later, Command) else earlier.seen_at <= step
        cure = cures.for_the_user(earlier, later)
        return ruling._replace(evidence=(*ruling.evidence, *[_LUCK] * is_lucky, cure))


def kernel_of(command: Command) -> str | None:
    """Return the name of the kernel that it runs, as its author wrote it."""
    match command.op.handles:
        case [Kernel(code=code), *_]:
            return readable(code.name)
    return None
