"""v2's command buffer, which a queue appends to its immediate list."""

from adapter.api.handles import CommandBufferTraits
from adapter.api.types import CommandType
from adapter.common import command_buffer
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.work import Work
from adapter.pooling.keys import EventKind
from adapter.v2.lists import ListCache, RegularKind


class CommandBuffer(command_buffer.CommandBuffer):
    def __init__(
        self, context: Context, cache: ListCache, device: Device, traits: CommandBufferTraits
    ) -> None:
        updatable, in_order, _ = traits
        kind = EventKind.COUNTER_FOR_REGULAR_LISTS if in_order else EventKind.REGULAR
        super().__init__(context, device, in_order, updatable, kind)
        self._cache = cache
        self._kind = RegularKind(device, in_order, updatable)
        self.ze = cache.take(self._kind)
        context.events.open_queue(self, [self.key])
        context.hold()

    def execution(self) -> Work:
        append = self.context.driver.command_list_immediate_append_command_lists_exp
        return Work(CommandType.ENQUEUE_COMMAND_BUFFER_EXP, append, ([self.ze],))

    def give_up_list(self) -> None:
        self._cache.put(self._kind, self.ze)
