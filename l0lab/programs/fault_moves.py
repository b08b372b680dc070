"""Steps in which the driver fails, and the program does what a careful one would."""

import re

from l0lab.programs.moves import MOVES, move
from l0lab.programs.writer import Writer

_REPEATABLE = re.compile(
    r"(\w+ = )?ur\.(enqueue_(usm_fill|usm_memcpy|events_wait\w*|timestamp\w*)"
    r"|queue_f\w+|event_wait)\((?P<queue>q\d+)?.*"
)
"""The calls that leave the same bytes if they run once or twice."""
_FAILING = (
    *("zeCommandQueueExecuteCommandLists", "zeCommandListCreate", "zeCommandListCreateImmediate"),
    *("zeCommandListAppendMemoryFill", "zeCommandListAppendMemoryCopy"),
    *("zeCommandListAppendBarrier", "zeEventPoolCreate", "zeEventCreate", "zeFenceCreate"),
    "zeCommandListImmediateAppendCommandListsExp",
)
_RETRY = """\
try:
    with sim.machine.faults.during("out-of-host-memory:1:{function}"):
        {call}
except UrError:
{finish}    {call}"""


@move(5, "faults")
def _fail_and_retry(w: Writer) -> None:
    """The failed command may still run, so its queue is finished before the second try."""
    length = len(w.lines)
    w.dice.pick([each for each in MOVES if each.feature == "core"]).write(w)
    if len(w.lines) > length and (call := _REPEATABLE.fullmatch(w.lines[-1])):
        finish = f"    ur.queue_finish({call['queue']})\n" if call["queue"] else ""
        w.lines[-1] = _RETRY.format(function=w.dice.pick(_FAILING), call=call[0], finish=finish)
