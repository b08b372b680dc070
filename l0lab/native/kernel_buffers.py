"""Which buffers a native program's kernels have as arguments, and whether they may write them."""

from weakref import WeakKeyDictionary

from adapter import Buffer, Kernel, MemFlag
from adapter.contract.ledger import Ledger
from adapter.intel.interface import ARGUMENT, ARGUMENT_BUFFER, Structure
from l0lab.native.calls import NativeCall
from l0lab.native.handles import HeldHandles

_ACCESS = Structure("kernel_arg_mem_obj_properties", 27, "memoryAccess", "I")
_READ_ONLY = frozenset({int(MemFlag.READ_ONLY)})


class KernelBuffers:
    def __init__(self, ledger: Ledger, handles: HeldHandles) -> None:
        self._ledger = ledger
        self._handles = handles
        self._access: WeakKeyDictionary[Kernel, dict[int, int]] = WeakKeyDictionary()
        """The flags of each argument that is a buffer, by its index."""

    def note_argument(self, kernel: Kernel, call: NativeCall, buffer: Buffer | None) -> None:
        access = call.members("pProperties", _ACCESS).get("memoryAccess") if buffer else None
        self._set(kernel, call.get("argIndex", "I"), buffer, access or 0)

    def note_launch(self, kernel: Kernel, call: NativeCall) -> None:
        """Give the record its buffers. One that was released draws a finding."""
        record = call.record
        if "pArgs" in call.signature.places:
            kernel.buffers.clear()
            self._access.pop(kernel, None)
            listed = call.structures("pArgs", call.get("numArgs", "I"), ARGUMENT)
            for kind, index, _, value, access in listed:
                if kind == ARGUMENT_BUFFER:
                    self._set(kernel, index, self._handles.find(Buffer, value, record.call), access)
        record.buffers = list(kernel.buffers.values())
        for buffer in record.buffers:
            if not buffer.held:
                self._ledger.refuse_stale(buffer, record.call)
        flags = self._access[kernel].values() if record.buffers else ()
        record.declares_writes = not _READ_ONLY.issuperset(flags)

    def _set(self, kernel: Kernel, index: int, buffer: Buffer | None, access: int) -> None:
        if buffer is not None:
            kernel.buffers[index] = buffer
            self._access.setdefault(kernel, {})[index] = access
        elif kernel.buffers.pop(index, None):
            del self._access[kernel][index]
