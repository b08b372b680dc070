"""Tells the user's own code from that of the runtimes and libraries under it."""

import os
import re
from functools import cache

SYSTEM = r"lib(ze_|stdc\+\+|c\.so|c-\d|pthread|gcc_s|[atl]san\.|clang_rt\.)"
INTERPRETER = re.compile(r"(lib)?python(\d|$)")
_RUNTIME = re.compile(
    rf"{SYSTEM}|{INTERPRETER.pattern}|ld-linux|_ctypes\.|lib(ur_|umf|sycl(-preview|-jit)?\.|ffi|xpti"
    r"|DPCTL|mkl_|onem(kl|ath)|ccl\.|dnnl|tbb|[gi]?omp(\d|target|\.)|intlc|irc\.|imf|svml|m\.so|c\+\+|gtest"
    r"|OpenCL\.|intelocl\.|common_clang\.)"
)
_OF_THE_SYSTEM = re.compile(r"(/usr)?/lib(64)?/|/opt/intel/")
_HEADER = re.compile(
    r"/usr/include/|/lib(64)?/(clang|gcc)/|/include/(c\+\+/|mkl|syclcompat|pstl/|pybind11/|gtest/"
    r"|(oneapi|dpct|CL|tbb)/)"
)
_SYCL_HEADER = re.compile(r"(.*/include/sycl)/")
_LIBRARY_FUNCTION = re.compile(
    r"(sycl|std|oneapi|__gnu_cxx|__pstl|dpct|syclcompat|testing)::|__?intel_|_start$|__libc_"
)
_INSTALLED = re.compile(r"/(site|dist)-packages/|/lib(64)?/python3[\d.]*t?(/|\.zip)")
_PACKAGE = re.compile(r"/(dpctl|dpnp|numpy)(?=/)")
_TEST = re.compile(r"test_.*\.py|.*_test\.py")
_LAUNCHER = re.compile(r".*/bin/[^./]+")
_TYPED_IN = re.compile(r"<(string|stdin|i?python-input).*>")


@cache
def is_users_module(path: str) -> bool:
    is_a_runtime = _RUNTIME.match(os.path.basename(path))
    return not (is_a_runtime or _OF_THE_SYSTEM.match(path) or _is_in_a_package(path))


@cache
def is_library_header(path: str) -> bool:
    path = os.path.normpath(os.path.join("/", path))
    if sycl := _SYCL_HEADER.match(path):
        # Projects call a folder of their own that too.
        return not os.path.isdir(sycl[1]) or os.path.exists(f"{sycl[1]}/sycl.hpp")
    return bool(_HEADER.search(path))


def is_library_function(name: str) -> bool:
    """For code with no lines: the templates of SYCL and C++ are compiled into the program."""
    return bool(_LIBRARY_FUNCTION.match(name))


@cache
def is_users_script(path: str) -> bool:
    if path.startswith("<") or not path:
        return False
    is_a_test = bool(_TEST.fullmatch(os.path.basename(path)))
    return is_a_test or not (_is_in_a_package(path) or _is_a_launcher(path))


def is_typed_in(path: str) -> bool:
    """Whether it may be the code of `python -c` or a prompt. Libraries make such code too."""
    return bool(_TYPED_IN.fullmatch(path))


def _is_a_launcher(path: str) -> bool:
    """Such as `bin/pytest`, which an installer writes beside the interpreter."""
    return bool(_LAUNCHER.fullmatch(path)) and os.path.exists(f"{os.path.dirname(path)}/python3")


def _is_in_a_package(path: str) -> bool:
    folders = (path[: found.end()] for found in _PACKAGE.finditer(path))
    checked_out = (os.path.exists(f"{folder}/__init__.py") for folder in folders)
    return bool(_INSTALLED.search(path)) or any(checked_out)
