"""The driver lists and events of a v1 command buffer, and the order between its commands.

Copies that a queue would give to a copy engine have a list of their own. Unless the lists are the
driver's in-order ones, each command signals an event.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from adapter.api.commands import Advise, Command, Fill, Prefetch
from adapter.api.handles import CommandBufferTraits
from adapter.api.types import CommandType
from adapter.common.command_buffer import CommandBuffer, DriverCall
from adapter.common.context import Context
from adapter.common.device import Device, Engine
from adapter.common.work import Work, marker
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.steps import step
from adapter.v1.engines import CopyChoice, may_copy
from adapter.v1.mode import Modes
from l0sim import CommandListFlag, ZeCommandList, ZeError, ZeEvent

_SEEN_BY_HOST = Fill, Prefetch, Advise
"""The commands whose events upstream makes host-visible, though no host looks at them."""


class RecordedLists:
    compute: ZeCommandList
    """A runner makes it with `open`."""

    def __init__(
        self, owner: CommandBuffer, context: Context, device: Device, traits: CommandBufferTraits
    ) -> None:
        backend = context.backend
        self.owner = owner
        self.context = context
        self.device = device
        self.traits = traits
        self.driver, self.steps = context.driver, backend.steps
        self.modes = Modes(
            backend.settings, backend.steps, backend.driver.version, backend.driver.extensions
        )
        self.in_order = traits.in_order and self.steps[has_in_order_lists](self.modes)
        """Whether the driver keeps the order within each list."""
        self.has_times = traits.profiling and not self.in_order
        self.may_copy = may_copy(backend.settings, device)
        self.copy: ZeCommandList | None = None
        self.copies: list[tuple[Sequence[ZeEvent], ZeEvent | None]] = []
        """What each command of the copy list waits for and signals."""
        self.events: list[PooledEvent] = []
        """Those that the recorded commands signal."""
        self.latest: ZeCommandList | None = None
        """The list of the latest command."""
        self._copy_choice = CopyChoice(context, device, False, True)
        self._made_lists: list[ZeCommandList] = []
        self._made_events: dict[PooledEvent, None] = {}

    def open(self, with_copy_list: bool) -> None:
        engine = self.device.compute_engines[0]
        self.compute = self.new_list(engine, self.in_order, self.traits.updatable)
        if with_copy_list and self.may_copy and self.steps[has_copy_list](self):
            self.copy = self.new_list(self.device.copy_engines[0], self.in_order)

    def new_list(
        self, engine: Engine, in_order: bool = False, mutable: bool = False
    ) -> ZeCommandList:
        flags = CommandListFlag.IN_ORDER if in_order else CommandListFlag.RELAXED_ORDERING
        where = self.context.ze, self.device.ze, engine.ordinal
        self._made_lists.append(
            self.driver.command_list_create(*where, flags, 0 if mutable else None)
        )
        return self._made_lists[-1]

    def new_event(
        self,
        kind: EventKind = EventKind.REGULAR,
        host_visible: bool = False,
        profiling: bool | None = None,
    ) -> PooledEvent:
        """Return an event for any device, as it is of no queue."""
        profiling = self.has_times if profiling is None else profiling
        key = EventKey(kind, host_visible, profiling, False, None)
        event = self.context.events.acquire(key, self.owner)
        self._made_events[event] = None
        return event

    def hold_back(self, gates: Sequence[PooledEvent]) -> None:
        """Begin each list with a wait for `gates`."""
        for each in filter(None, (self.compute, self.copy)):
            self.driver.command_list_append_barrier(each, None, [gate.ze for gate in gates])

    def record(
        self, command: Command, work: Work, after: Sequence[PooledEvent | None]
    ) -> PooledEvent | None:
        is_copy = self._is_copy(command) and self.steps[uses_copy_list](self)
        target = self.copy if is_copy and self.copy else self.compute
        if self.in_order:
            waits = self.steps[waits_after_switch](command, self.switch_to(target), len(after))
            event = None
        else:
            named = [each for each in after if each is not None]
            waits = [each.ze for each in self.steps[predecessors](self, named)]
            event = self.new_event(host_visible=isinstance(command, _SEEN_BY_HOST))
        try:
            self._append(target, work, waits, event)
        except ZeError:
            self.steps[note_refused_command](self, target, event)
            raise
        self.latest = target
        return event

    def switch_to(self, target: ZeCommandList) -> list[ZeEvent]:
        """Return what a command on an in-order list must wait for, to follow the other list."""
        if self.latest in (None, target):
            return []
        assert self.latest is not None
        event = self.new_event(profiling=self.traits.profiling)
        self._append(self.latest, marker(self.driver, CommandType.EVENTS_WAIT), (), event)
        return [event.ze]

    def closing_calls(self, resets: ZeCommandList | None) -> Iterator[DriverCall]:
        for each in filter(None, (self.compute, resets, self.copy)):
            yield partial(self.driver.command_list_close, each)

    def destroy_lists(self) -> None:
        while self._made_lists:
            self.driver.command_list_destroy(self._made_lists.pop(0))

    def give_back(self, events: Iterable[PooledEvent | None]) -> None:
        for event in filter(None, events):
            del self._made_events[event]
            self.steps[release_own_event](self, event)

    def close(self) -> None:
        self.destroy_lists()
        # Upstream's hash map gives the newest first, up to 13. The order decides what is reused.
        self.give_back(reversed([*self._made_events]))

    def _is_copy(self, command: Command) -> bool:
        choice = self._copy_choice
        if type(command) not in choice.candidates:
            return False
        if isinstance(command, Fill):
            return self.device.copy_engines_can_fill(len(command.pattern))
        return choice.takes(command)

    def _append(
        self, target: ZeCommandList, work: Work, waits: Sequence[ZeEvent], event: PooledEvent | None
    ) -> None:
        signal = event.ze if event else None
        work.append(target, *work.operands, signal, waits)
        if event is not None:
            self.events.append(event)
        if target is self.copy:
            self.copies.append((waits, signal))


@step
def has_in_order_lists(modes: Modes) -> bool:
    """Whether an in-order command buffer leaves its order to the driver, as queues then do."""
    return modes.in_order_lists


@step
def has_copy_list(lists: RecordedLists) -> bool:
    """On DG2 upstream keeps to the compute engine, to avoid a fault that it does not describe."""
    return not lists.device.is_dg2


@step
def uses_copy_list(lists: RecordedLists) -> bool:
    """In-order lists do too, with an event at each change of list."""
    return True


@step
def predecessors(lists: RecordedLists, named: Sequence[PooledEvent]) -> Sequence[PooledEvent]:
    """In an in-order command buffer each command follows the one before, whatever it names."""
    return lists.events[-1:] if lists.traits.in_order else named


@step
def waits_after_switch(
    command: Command, switch: Sequence[ZeEvent], sync_points: int
) -> Sequence[ZeEvent]:
    """On in-order lists a command waits for the other list, however many sync points it names."""
    return switch


@step
def note_refused_command(
    lists: RecordedLists, target: ZeCommandList, event: PooledEvent | None
) -> None:
    """Nothing will signal its event, so that is not among those which the end waits for."""


@step
def release_own_event(lists: RecordedLists, event: PooledEvent) -> None:
    """It goes back under the key that it was made for, where the next command buffer looks."""
    lists.context.events.release(event, lists.owner, False)
