"""Makes a whole SYCL or C program of an example's few lines."""

import re
from collections.abc import Sequence

from l0lab.examples.example import Line, paragraphs, plain

_C_TYPES = (
    "// In place of ze_api.h, so that no Level Zero package is needed.",
    "typedef void *handle;",
    "typedef struct { uint32_t stype; void *next; uint32_t flags; size_t size, rest; } desc;",
    "enum { CONTEXT = 0xd, QUEUE = 0xe, DEVICE_MEM = 0x15, PHYSICAL_MEM = 0x20 };",
)
_C_PARAMETERS = {
    "zeInit": "uint32_t",
    "zeDriverGet": "uint32_t *, handle *",
    "zeDeviceGet": "handle, uint32_t *, handle *",
    "zeContextCreate": "handle, desc *, handle *",
    "zeContextDestroy": "handle",
    "zeCommandListCreateImmediate": "handle, handle, desc *, handle *",
    "zeCommandListAppendBarrier": "handle, handle, uint32_t, handle *",
    "zeCommandListAppendHostFunction": "handle, void *, void *, void *, handle, uint32_t, handle *",
    "zeCommandListHostSynchronize": "handle, uint64_t",
    "zeCommandListDestroy": "handle",
    "zeMemAllocDevice": "handle, desc *, size_t, size_t, handle, void **",
    "zeMemCloseIpcHandle": "handle, void *",
    "zeMemFree": "handle, void *",
    "zePhysicalMemCreate": "handle, handle, desc *, handle *",
    "zePhysicalMemDestroy": "handle, handle",
    "zeVirtualMemReserve": "handle, void *, size_t, void **",
    "zeVirtualMemMap": "handle, void *, size_t, handle, size_t, uint32_t",
    "zeVirtualMemUnmap": "handle, void *, size_t",
    "zeVirtualMemFree": "handle, void *, size_t",
    "zeDeviceGetImageProperties": "handle, void *",
    "zeSamplerCreate": "handle, handle, desc *, handle *",
}
_C_START = (
    "uint32_t one = 1;",
    "handle driver, device, context;",
    "zeInit(0);",
    "zeDriverGet(&one, &driver);",
    "zeDeviceGet(driver, &one, &device);",
    "zeContextCreate(driver, &(desc){CONTEXT}, &context);",
)


def sycl_program(top: Sequence[Line], body: Sequence[Line]) -> list[Line]:
    main = _function("int main() {", [Line("sycl::queue q;"), *body])
    return paragraphs([Line("#include <sycl/sycl.hpp>"), *top], main)


def c_program(top: Sequence[Line], body: Sequence[Line]) -> list[Line]:
    inside = paragraphs(plain(_C_START), body, [Line("zeContextDestroy(context);")])
    called = set(re.findall(r"\w+", " ".join(line.text for line in inside)))
    functions = [f"int {name}({given});" for name, given in _C_PARAMETERS.items() if name in called]
    return paragraphs(
        plain(["#include <stddef.h>", "#include <stdint.h>"]),
        plain([*_C_TYPES, *functions]),
        top,
        _function("int main(void) {", inside),
    )


def _function(opening: str, inside: Sequence[Line]) -> list[Line]:
    return [Line(opening), *(line.indented("  ") for line in inside), Line("}")]
