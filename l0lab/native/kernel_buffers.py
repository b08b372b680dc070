"""Which buffers a native program's kernels have as arguments, and whether they may write them."""

from weakref import WeakKeyDictionary

from adapter import Buffer, Kernel, MemFlag
from adapter.contract.ledger import Ledger
from adapter.contract.records import Record
from adapter.intel.interface import ARGUMENT, ARGUMENT_BUFFER, Structure
from l0lab.native.arguments import Arguments
from l0lab.native.handles import HeldHandles

_ACCESS = Structure("kernel_arg_mem_obj_properties", 27, "memoryAccess", "I")


class KernelBuffers:
    def __init__(self, ledger: Ledger, handles: HeldHandles) -> None:
        self._ledger = ledger
        self._handles = handles
        self._access: WeakKeyDictionary[Kernel, dict[int, int]] = WeakKeyDictionary()
        """The flags of each argument that is a buffer, by its index."""

    def note_argument(self, kernel: Kernel, arguments: Arguments, buffer: Buffer | None) -> None:
        access = arguments.members("pProperties", _ACCESS).get("memoryAccess") if buffer else None
        self._set(kernel, arguments.get("argIndex", "I"), buffer, access or 0)

    def note_launch(self, kernel: Kernel, arguments: Arguments, record: Record) -> None:
        """Give the record its buffers. One that was released draws a finding."""
        if "pArgs" in arguments:
            kernel.buffers.clear()
            self._access.pop(kernel, None)
            listed = arguments.structures("pArgs", arguments.get("numArgs", "I"), ARGUMENT)
            for kind, index, _, value, access in listed:
                if kind == ARGUMENT_BUFFER:
                    self._set(kernel, index, self._handles.find(Buffer, value, record.call), access)
        record.buffers = list(kernel.buffers.values())
        for buffer in record.buffers:
            if not buffer.held:
                self._ledger.refuse_stale(buffer, record.call)
        flags = self._access.get(kernel, {}).values()
        record.declares_writes = any(each != MemFlag.READ_ONLY for each in flags)

    def _set(self, kernel: Kernel, index: int, buffer: Buffer | None, access: int) -> None:
        if buffer is not None:
            kernel.buffers[index] = buffer
            self._access.setdefault(kernel, {})[index] = access
        elif kernel.buffers.pop(index, None):
            del self._access[kernel][index]
