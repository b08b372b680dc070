"""An out-of-order queue that joins a capture does not go on recording."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import OUT_OF_ORDER
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import fork_a_capture
from l0lab.running.sim import Sim


def out_of_order(sim: Sim) -> None:
    fork_a_capture(sim, OUT_OF_ORDER)


def in_order(sim: Sim) -> None:
    fork_a_capture(sim, QueueFlag(0))


ENTRY = Entry(
    name="fork-escapes-on-ooo-queue",
    title="An out-of-order queue that joins a capture does not go on recording",
    adapter="v2",
    upstream="intel/llvm #22333, fixed by de217c160",
    risk=Risk(Reach.DIRECT, Harm.DATA, "an out-of-order queue that joins a capture"),
    story="""
        A command that waits for a captured event pulls its list into the capture. An out-of-order
        queue dealt that command to the next of its four lists, but asks only the first whether it
        is capturing. So it said that it was not, and ran its later commands.
        """,
    cases=(
        Case("the fork is out-of-order", out_of_order, draws="UR-CAPTURE"),
        Case("it is in-order", in_order, twin=True),
    ),
)
