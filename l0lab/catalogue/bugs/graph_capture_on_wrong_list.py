"""An out-of-order queue runs the commands that it should record."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, repeat_fill
from l0lab.running.sim import Sim


def record_a_fill(sim: Sim, earlier_commands: int) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    memory = sim.usm("host", SIZE)
    repeat_fill(sim, queue, earlier_commands)
    ur.queue_begin_graph_capture_exp(queue)
    ur.enqueue_usm_fill(queue, memory, b"\x2a", SIZE)
    ur.graph_destroy_exp(ur.queue_end_graph_capture_exp(queue))


def after_one_command(sim: Sim) -> None:
    record_a_fill(sim, 1)


def after_four_commands(sim: Sim) -> None:
    record_a_fill(sim, 4)


ENTRY = Entry(
    name="graph-capture-on-wrong-list",
    title="An out-of-order queue runs the commands that it should record",
    adapter="v2",
    upstream="intel/llvm #21565, fixed by 7c96ad0d3",
    story="""
        Commands are steered into a capture only while the first of the queue's four lists is
        capturing. But the calls that begin and end a capture each took the next list in turn.
        Unless the number of earlier commands was a multiple of four, the capture began on another
        list and went unnoticed. By their dates 2026.0.0 and 2026.1.0 have this code too, but they
        capture through driver functions that are not modelled.
        """,
    cases=(
        Case("one command came before", after_one_command, draws="UR-CAPTURE"),
        Case("four commands came before", after_four_commands, twin=True),
    ),
)
