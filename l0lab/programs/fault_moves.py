"""Steps in which the driver fails, and the program does what a careful one would."""

import re

from l0lab.programs.moves import MOVES, fill_call, move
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
    with sim.machine.faults.during("{fault}"):
        {call}
except UrError:
{finish}    {call}"""
_LOSS = """\
with suppress(UrError), sim.machine.faults.during("device-lost:1:zeCommandListAppendMemoryFill"):
    ur.enqueue_usm_fill({queue}, {arguments})"""


def with_retry(call: str, fault: str, before_retry: str) -> str:
    finish = f"    {before_retry}\n" if before_retry else ""
    return _RETRY.format(fault=fault, call=call, finish=finish)


@move(5, "faults")
def _fail_and_retry(w: Writer) -> None:
    """The failed command may still run, so its queue is finished before the second try."""
    length = len(w.lines)
    w.dice.pick([each for each in MOVES if each.feature == "core"]).write(w)
    if len(w.lines) > length and (call := _REPEATABLE.fullmatch(w.lines[-1])):
        finish = f"ur.queue_finish({call['queue']})" if call["queue"] else ""
        w.lines[-1] = with_retry(call[0], f"out-of-host-memory:1:{w.dice.pick(_FAILING)}", finish)


def lose_the_device(w: Writer) -> None:
    """End a program whose queues are idle: give them work, and let the driver fail for good."""
    w.queues = [queue for queue in w.queues if not queue.imported]
    w.memory = [memory for memory in w.memory if memory.kind in ("host", "device", "shared")]
    for _ in range(3):
        queue = w.dice.pick(w.queues)
        arguments, touch = fill_call(w, queue.device)
        w.enqueue(queue, f"enqueue_usm_fill({queue.name}, {arguments}", touch)
    w.lines.append(_LOSS.format(queue=queue.name, arguments=arguments))
    w.lines += [f"with suppress(UrError):\n    ur.queue_finish({each.name})" for each in w.queues]
    w.release_all()
