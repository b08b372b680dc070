"""The event that ends an execution is reset by the next one, on the command buffer's own queue."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v1.command_buffer import CommandBuffer, new_command_buffer
from l0sim import ZeCommandList


class ResetsAsItStarts(CommandBuffer):
    def end_recording(self) -> None:
        super().end_recording()
        ze, ordinal = self.context.driver, self.device.compute_engines[0].ordinal
        self._resets = ze.command_list_create(self.context.ze, self.device.ze, ordinal)
        self._made.callback(ze.command_list_destroy, self._resets)
        super().rearm(self._resets)
        ze.command_list_close(self._resets)

    def execute(self, command_list: ZeCommandList) -> None:
        super().execute(self._resets)
        super().execute(command_list)

    def rearm(self, target: ZeCommandList) -> None:
        pass


DEFECT = Defect(
    "command-buffer-ends-on-old-signal",
    ["v1"],
    [new_command_buffer.replaced_by(ResetsAsItStarts)],
    shipped=seen("2025.2.0", LATEST),
)
