"""Before a92e638c8, an integrated GPU's buffer gave its start for every offset."""

from adapter.api.types import MemFlag
from adapter.common.buffer import Storage
from adapter.common.context import Context
from adapter.defects.defect import Defect, seen
from adapter.v2.buffer import OnDevice, OnHost, new_storage
from l0sim import Pointer


class AtItsStart(OnHost):
    def initialize(self, flags: MemFlag, host: Pointer) -> None:
        """The host made this copy, and the buffer then forgot the pointer."""
        if self.context.backend.machine.moves_bytes:
            self.address.store(host.view(self.size).data)

    def at(self, offset: int) -> Pointer:
        return self.address


def storage(context: Context, size: int) -> Storage:
    return AtItsStart(context, size) if context.shares_host_memory else OnDevice(context, size)


DEFECT = Defect(
    "integrated-buffer-ignores-offset",
    ["v2"],
    [new_storage.replaced_by(storage)],
    shipped=seen("2025.2.0", "2025.2.2"),
)
