"""Accesses to the same bytes, one a write and not both atomic, in no guaranteed order."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from attrs import define

from l0sim.checks import rules
from l0sim.checks.arbiter import Arbiter
from l0sim.checks.handshakes import Handshakes
from l0sim.checks.race_blame import rule_on
from l0sim.checks.race_words import Race, call_of
from l0sim.core.calls import Call
from l0sim.core.findings import Findings
from l0sim.core.places import LogLine, as_a_line
from l0sim.device.commands import Command, HostStep
from l0sim.device.history import History, Use
from l0sim.device.hooks import Hooks
from l0sim.device.memory import Access, MemoryType, Pointer
from l0sim.device.ordering import Node

_ALWAYS_JUDGED = 8
_ALWAYS_TOLD_APART = 64


def _in_order(*uses: Use) -> tuple[Use, Use]:
    """Return them in the program's order, so that the words do not depend on which came first."""
    first, second = sorted(uses, key=lambda use: (use.node.asked_at, use.node.issued_at))
    return first, second


def _places_of(race: Race) -> tuple[Hashable, ...]:
    """Races are one finding only if the same two places race on memory from the same place."""
    earlier, later = call_of(race.first), call_of(race.second)
    node, allocation = race.second.node, race.start.allocation
    act = node.function if isinstance(node, HostStep) else later.function
    if isinstance(later.where, LogLine):
        # All of a log's pageable memory is one allocation.
        offset = race.second.access.pointer.offset * (allocation.type is MemoryType.UNKNOWN)
        return act, str(earlier), str(later), allocation.name, offset
    made_at = race.block.made_by.where if race.block else allocation.made_at
    return act, later.function, earlier.function, earlier.where, later.where, made_at, *race.nodes


@define(eq=False)
class _Repeats:
    """The races between the same places."""

    count: int = 0
    add: Callable[[Call], object] | None = None
    """Records one with the words and the blame of the last that was judged."""


class RaceCheck:
    def __init__(self, hooks: Hooks, arbiter: Arbiter, findings: Findings) -> None:
        self.doubt: Callable[[Call, Call], str | None] = lambda _, __: None
        """Why the work of two calls may be ordered in a way that the machine does not see."""
        self._arbiter = arbiter
        self._order = arbiter.order
        self._intents = arbiter.intents
        self._findings = findings
        self._handshakes = Handshakes()
        self._repeats: dict[Hashable, _Repeats] = {}
        self._races = 0
        self._adapter_lost_an_order = False
        hooks.accessed.append(self._accessed)

    def _accessed(self, node: Node, accesses: Sequence[Access]) -> None:
        # Whatever is yet to be placed follows what the host had seen when it was submitted.
        unplaced, horizon = self._order.unplaced, node.epoch
        if unplaced and unplaced[0].issued_at < horizon:
            horizon = unplaced[0].issued_at
        if self._intents.held_back:
            horizon = min(horizon, self._intents.horizon)
        if node.intent is None and isinstance(node, Command):
            node.intent = node.op.intent
        if node.intent is not None and node.intent.began_at < horizon:
            horizon = node.intent.began_at
        contested = []
        for access in accesses:
            allocation = access.pointer.allocation
            if allocation.history is None:
                allocation.history = History()
            if access.size and (rivals := allocation.history.record(node, access, horizon)):
                pairs = (_in_order(rival, Use(node, access)) for rival in rivals)
                contested.append([pair for pair in pairs if not self._handshakes.meet(*pair)])
        # Only now, as a meeting at one of a kernel's accesses bears on all of them.
        for races in contested:
            self._report(races)

    def _report(self, pairs: Sequence[tuple[Use, Use]]) -> None:
        """Take the races of one access. It counts once for each cause."""
        causes: dict[tuple[tuple[Hashable, ...], str | None, bool], Race] = {}
        for first, second in sorted(pairs, key=lambda pair: [use.node.issued_at for use in pair]):
            offset, size = first.access.shared_with(second.access)
            start = Pointer(second.access.pointer.allocation, offset)
            blocks = start.allocation.blocks
            if blocks and blocks.explain_race(first.node, second.node, offset):
                continue
            block = start.block_at(second.node.asked_at)
            race = Race(first, second, start, size, block)
            doubt = self._handshakes.doubt(first.node, second.node)
            if isinstance(second.node, Command):
                doubt = doubt or self.doubt(call_of(first), call_of(second))
            if not race.is_hidden_by_luck or (doubt is None and self._is_the_programs(race)):
                causes.setdefault((_places_of(race), doubt, self._was_ordered(race)), race)
        for (places, doubt, was_ordered), race in causes.items():
            repeats = self._repeats.setdefault((places, doubt is None, was_ordered), _Repeats())
            count = repeats.count = repeats.count + 1
            # A ruling may search all the work in flight, which for each repeat would be quadratic.
            if repeats.add is None or count <= _ALWAYS_JUDGED or count.bit_count() == 1:
                repeats.add = self._judge(race, places, doubt)
            repeats.add(call_of(race.second))

    def _was_ordered(self, race: Race) -> bool:
        """An order that the adapter lost must not hide a race of the program's at the same lines.

        This takes a search, which is spared a program that merely races very often.
        """
        self._races += 1
        is_worth_it = self._adapter_lost_an_order or self._races <= _ALWAYS_TOLD_APART
        return is_worth_it and race.was_ordered_by_the_program

    def _is_the_programs(self, race: Race) -> bool:
        """Whether its calls alone were to order the two: both its own, and in its own memory."""
        promises, start = self._arbiter.promises, race.start
        for node, _ in (race.first, race.second):
            if isinstance(node, Command):
                if not (promises and promises.is_asked_for(node)):
                    return False
            elif isinstance(node, HostStep) and node.call.is_of_ur:
                return False
        if start.allocation.type is MemoryType.UNKNOWN:
            return True
        # Bytes that were handed out again in between are the allocator's to keep apart.
        block, began, ended = race.block, race.first.node.asked_at, race.second.node.asked_at
        return block is not None and block.made_at <= began and block.is_live(ended)

    def _judge(
        self, race: Race, places: tuple[Hashable, ...], doubt: str | None
    ) -> Callable[[Call], object]:
        ruling = rule_on(race, self._arbiter)
        self._adapter_lost_an_order |= ruling.blame == "adapter"
        evidence = *race.evidence(), *ruling.evidence
        evidence += (f"This is a warning, as {doubt}.",) * bool(doubt)
        message = race.message
        add = partial(
            self._findings.add,
            cause=(ruling.blame, *map(as_a_line, places)),
            severity="warning" if doubt else None,
            blame=ruling.blame,
            objects=race.objects,
            span=race.span,
        )
        return lambda call: add(rules.MEM_RACE, call, message, *evidence)
