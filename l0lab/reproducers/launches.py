"""Programs, kernels and their launches in C."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from adapter import Buffer, Kernel, Program
from adapter.intel.interface import Form
from l0lab.reproducers.kernels import items_for, module_of, pointers_of, words_in
from l0lab.reproducers.listing import Listing, literal, no_form, string, wrapped
from l0sim import KernelCode, Pointer

_WITH_ARGUMENTS = {
    False: "urEnqueueKernelLaunchWithArgsExp",
    True: "urCommandBufferAppendKernelLaunchWithArgsExp",
}
_PLAIN = {False: "urEnqueueKernelLaunch", True: "urCommandBufferAppendKernelLaunchExp"}


class Launches:
    """A kernel's arguments are kept here, and set at each launch, as 2026.2 keeps none."""

    def __init__(self, listing: Listing, forms: Mapping[str, Form]) -> None:
        self.modules: list[str] = []
        self.has_computed = False
        """Whether a Python function has written memory, which its stand-in does not."""
        self._listing = listing
        self._forms = forms
        self._codes: dict[Program, Sequence[KernelCode]] = {}
        self._code_of: dict[Kernel, KernelCode | None] = {}
        self._arguments: dict[Kernel, dict[int, object]] = {}

    def create_program(self, program: Program, il: bytes | Sequence[KernelCode]) -> dict[str, str]:
        self._codes[program] = () if isinstance(il, bytes) else il
        words = words_in(il) if isinstance(il, bytes) else module_of(il)
        name, numbers = f"spirv{len(self.modules)}", ", ".join(f"{word:#x}" for word in words)
        self.modules.append(wrapped(f"static const uint32_t {name}[] = {{{numbers}}};", ""))
        return {"pIL": name, "length": f"sizeof {name}"}

    def create_kernel(self, kernel: Kernel, program: Program, name: str) -> dict[str, str]:
        codes = self._codes[program]
        self._code_of[kernel] = next((each for each in codes if each.name == name), None)
        self._arguments[kernel] = {}
        return {"pKernelName": string(name)}

    def set_argument(self, kernel: Kernel, index: int, value: object) -> None:
        self._arguments[kernel][index] = value

    def launch(self, given: Mapping[str, Any]) -> tuple[str, dict[str, str]]:
        """Write what must come before it. Return its function, and the arguments of its own."""
        kernel, is_recorded = given["kernel"], "commands" in given
        if given.get("properties") or given.get("label"):
            raise no_form("a launch with properties or a label")
        values = self._arguments[kernel]
        if given.get("arguments") is not None:
            values = dict(enumerate(given["arguments"]))
        ranges = {
            "pGlobalWorkOffset": given.get("offset") or [0] * len(given["global_size"]),
            "pGlobalWorkSize": given["global_size"],
            "pLocalWorkSize": given.get("local_size"),
        }
        if code := self._code_of[kernel]:
            values, items = self._for_the_stand_in(code, values)
            ranges = {"pGlobalWorkOffset": [0], "pGlobalWorkSize": [items]}
        own = {name: _sizes(each) for name, each in ranges.items() if each}
        own["workDim"] = str(len(ranges["pGlobalWorkSize"]))
        if _WITH_ARGUMENTS[is_recorded] not in self._forms:
            for index, value in values.items():
                self._listing.write(f"CHECK({self._setting(kernel, index, value)});")
            return _PLAIN[is_recorded], own
        if values:
            listed = ", ".join(self._argument(*each) for each in values.items())
            own["numArgs"] = str(len(values))
            own["pArgs"] = f"(ur_exp_kernel_arg_properties_t[]){{{listed}}}"
        return _WITH_ARGUMENTS[is_recorded], own

    def _for_the_stand_in(
        self, code: KernelCode, values: Mapping[int, object]
    ) -> tuple[dict[int, object], int]:
        self.has_computed |= code.body is not None and bool(code.writes or code.touches)
        pairs = []
        for value in map(values.get, pointers_of(code)):
            if not isinstance(value, Buffer | Pointer):
                raise no_form(f"a launch of {code.name} that lacks memory which it declares")
            reach = value.size if isinstance(value, Buffer) else value.reach
            pairs.append((value, min(reach, code.extent_bytes or reach)))
        flat = (each for memory, size in pairs for each in (memory, np.uint64(size)))
        return dict(enumerate(flat)), items_for(code, [size for _, size in pairs])

    def _argument(self, index: int, value: object) -> str:
        if isinstance(value, Buffer):
            access = f"{{{self._listing.name_of(value)}, UR_MEM_FLAG_READ_WRITE}}"
            kind, size, member = "MEM_OBJ", 8, f".memObjTuple = {access}"
        elif isinstance(value, Pointer | None):
            kind, size, member = "POINTER", 8, f".pointer = {self._address(value)}"
        else:
            kind, (size, data) = "VALUE", _bytes_of(value)
            member = f".value = {data}"
        head = "UR_STRUCTURE_TYPE_EXP_KERNEL_ARG_PROPERTIES, NULL"
        return f"{{{head}, UR_EXP_KERNEL_ARG_TYPE_{kind}, {index}, {size}, {{{member}}}}}"

    def _setting(self, kernel: Kernel, index: int, value: object) -> str:
        start = f"{self._listing.name_of(kernel)}, {index}"
        if isinstance(value, Buffer):
            return f"urKernelSetArgMemObj({start}, NULL, {self._listing.name_of(value)})"
        if isinstance(value, Pointer | None):
            return f"urKernelSetArgPointer({start}, NULL, {self._address(value)})"
        size, data = _bytes_of(value)
        return f"urKernelSetArgValue({start}, {size}, NULL, {data})"

    def _address(self, pointer: Pointer | None) -> str:
        return "NULL" if pointer is None else self._listing.address_of(pointer)


def _sizes(numbers: Sequence[int]) -> str:
    return f"(size_t[]){{{', '.join(map(str, numbers))}}}"


def _bytes_of(value: object) -> tuple[int, str]:
    """Return its size, and a pointer to it."""
    if isinstance(value, np.uint64):
        return 8, f"&(uint64_t){{{value}}}"
    if isinstance(value, bytes | np.generic | np.ndarray):
        data = value if isinstance(value, bytes) else value.tobytes()
        return len(data), literal(data)
    raise no_form(f"the argument {value!r}, which is neither bytes nor a numpy value,")
