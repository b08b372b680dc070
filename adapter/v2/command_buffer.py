"""v2's command buffer, which a queue appends to its immediate list."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.api.types import CommandType
from adapter.common import command_buffer
from adapter.common.device import Device
from adapter.common.work import Work
from adapter.pooling.strategy import EventKind
from adapter.v2.lists import RegularKind
from l0sim import ZeCommandList, ZeEvent

if TYPE_CHECKING:
    from adapter.v2.context import Context


class CommandBuffer(command_buffer.CommandBuffer):
    context: "Context"

    def __init__(self, context: "Context", device: Device, in_order: bool) -> None:
        kind = EventKind.COUNTER_FOR_REGULAR_LISTS if in_order else EventKind.REGULAR
        super().__init__(context, device, in_order, kind)
        self.ze = context.lists.take(RegularKind(device, in_order))
        context.events.open_queue(self, [self.key])
        context.hold()

    def execution(self) -> Work:
        def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
            self.context.driver.command_list_immediate_append_command_lists_exp(
                target, [self.ze], signal, wait
            )

        return Work(CommandType.ENQUEUE_COMMAND_BUFFER_EXP, append)

    def give_up_list(self) -> None:
        self.context.lists.put(RegularKind(self.device, self.in_order), self.ze)
