"""Compiles OpenCL C to SPIR-V, with the Clang that comes with the runtime (intel/opencl-clang)."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p
from typing import Any

_OPENCL_VERSION = b"300"
_SIZE, _CODE, _LOG, _RELEASE = 0, 1, 4, 5
"""The places of the result's methods in its C++ table."""


def to_spirv(library: str, source: bytes, options: str, own_options: str) -> tuple[bytes, bytes]:
    """Return the module, which is empty if the source is at fault, and the log."""
    result, no_headers = c_void_p(), (None, 0, None, None, c_size_t())
    settings = options.encode(), own_options.encode(), _OPENCL_VERSION
    failed = ctypes.CDLL(library).Compile(source, *no_headers, *settings, byref(result))
    if not result:
        return b"", b"the compiler gave no result\n"
    methods = ctypes.cast(result, POINTER(POINTER(c_void_p)))[0]

    def call(place: int, kind: Any) -> Any:
        return ctypes.CFUNCTYPE(kind, c_void_p)(methods[place])(result)

    module = b"" if failed else ctypes.string_at(call(_CODE, c_void_p), call(_SIZE, c_size_t))
    log = call(_LOG, c_char_p) or b""
    call(_RELEASE, None)
    return module, log
