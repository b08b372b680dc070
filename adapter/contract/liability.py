"""Work in no sure order is the adapter's fault if UR promised the order, and else the program's."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from attrs import define

from adapter.contract.records import Record
from l0sim import Call, Command, Evidence, Intent, Intents, Ruling, Side

_MAPPING = "urEnqueueMemBufferMap", "urEnqueueMemUnmap"
"""The adapter chooses whether these copy at all, and to which of the host's memory."""
_LOST = "The program did order them, and the adapter lost that order."
_IN_ORDER = "which is before it on that in-order queue"
_MAX_LINKS = 4
_ASK_FOR_WORK = ("urEnqueue", "urCommandBuffer")


@define(eq=False)
class Liability:
    _intents: Intents

    def between(self, earlier: Command, later: Command | Call, step: int) -> Ruling:
        commands = [earlier, later] if isinstance(later, Command) else [earlier]
        first = earlier.asked
        second = later.asked if isinstance(later, Command) else self._intents.live.get(later)
        if isinstance(later, Command):
            step = later.issued_at
        step = second.began_at if second else step
        if first and first is second and isinstance(later, Command):
            return _within_one_call(earlier, later)
        if first and (promised := _promised(first, second, step)):
            return Ruling("adapter", (_LOST, *promised))
        if not all(command.call.is_of_ur for command in commands):
            # The program may have ordered them through handles that it shares with the adapter.
            return Ruling(None)
        if chore := next(filter(is_a_chore, commands), None):
            return _adapters_own(chore)
        if any(not each.asked or each.call.function in _MAPPING for each in commands):
            return Ruling("unknown")
        if first and second and first.due and first.due[0] <= self._intents.forgotten_until:
            # The links between them may be gone.
            return Ruling("unknown")
        return Ruling("program")

    def is_asked_for(self, command: Command) -> bool:
        return command.asked is not None and not is_a_chore(command)


def note_buffers(intent: Intent, record: Record) -> None:
    buffers, intent.has_buffers = record.buffers or (), True
    # Through a sub-buffer, a kernel may run on into bytes that it never declared.
    intent.declares_reads = all(buffer.parent is None for buffer in buffers)
    is_alone = intent.declares_reads and len(set(buffers)) == 1
    intent.declares_writes = is_alone and bool(record.declares_writes)


def is_a_chore(command: Command) -> bool:
    """Whether the adapter does this of its own accord, as when it moves a buffer."""
    op, function = command.op, command.call.function
    if command.asked is None:
        return not function.startswith(_ASK_FOR_WORK)
    if "KernelLaunch" in op.call.function:
        return op.kind != "kernel"
    if "CommandBuffer" in function:
        return op.call is command.call
    return op.home is not None and op.home.synchronous


def _adapters_own(chore: Command) -> Ruling:
    return Ruling(
        "adapter", (f"The {chore.op.kind} under {chore.call} is the adapter's own work.",)
    )


def _within_one_call(earlier: Command, later: Command) -> Ruling:
    first, second, call = earlier.op.recorded, later.op.recorded, earlier.call
    if chore := next(filter(is_a_chore, (earlier, later)), None):
        return _adapters_own(chore)
    if first and second and first is not second:
        chain = second.chain_from(first) or first.chain_from(second)
        why = "as their command buffer is in order" if first.in_order else "through sync points"
        if not chain:
            return Ruling("program")
        promise = (
            f"UR promises that {chain[-1].call.located} follows {chain[0].call.located}, {why}."
        )
        return Ruling("adapter", (_LOST, Side("promise", chain[-1].call, sentence=promise)))
    if (earlier.op.call is not later.op.call) or call.function == "urEnqueueGraphExp":
        return Ruling("unknown")
    return Ruling("adapter", (f"Both are the work of one {earlier.op.call}.",))


def _promised(first: Intent, second: Intent | None, step: int) -> Sequence[Evidence]:
    """Return the promises that put `second`, or else the host at `step`, after `first`."""
    if first.due and first.due[0] <= step:
        if first.due[1] is first.call:
            return [Side("promise", first.call, "UR promises that its work is over on return from")]
        lead = f"UR promises that the work of {first.call.located} is over after"
        return [Side("promise", first.due[1], lead)]
    chain = second.chain_from(first) if second else []
    if second and not chain and first.in_order and first.queue is second.queue:
        chain = [first, second]
    links = list(_links_of(chain))
    if len(links) > _MAX_LINKS:
        skipped = f"{len(links) - _MAX_LINKS + 1:,} more promises lead on from there."
        return [*links[: _MAX_LINKS - 2], skipped, links[-1]]
    return links


def _links_of(chain: Sequence[Intent]) -> Iterator[Side]:
    for why, run in groupby(pairwise(chain), lambda pair: _why(*pair)):
        pairs = list(run)
        for earlier, later in [(pairs[0][0], pairs[-1][1])] if why == _IN_ORDER else pairs:
            promise = f"UR promises that {later.call.located} follows {earlier.call.located}"
            yield Side("promise", later.call, sentence=f"{promise}, {why}.")


def _why(earlier: Intent, later: Intent) -> str:
    if later.implied and later.implied[0] is earlier.call:
        return later.implied[1]
    if earlier.queue is later.queue:
        if later.in_order:
            return _IN_ORDER
        if later.covers_queue:
            return "as it covers its whole queue"
        if "Barrier" in earlier.call.function:
            return "a barrier of its queue"
    return "whose event is in its wait list"
