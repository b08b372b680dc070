"""A kernel's name as its author wrote it."""

import re
import subprocess
from functools import lru_cache

_MAX_MANGLED = 20_000
_MAX_SHOWN = 200
_LAMBDA = re.compile(r"([\w:~]+)[^{]*::\{lambda.*?#(\d+)\}.*")
_WRAPPED = re.compile(r"sycl::_V1::detail::__pf_kernel_wrapper<(.*?) ?>")


@lru_cache(maxsize=256)
def readable(name: str) -> str:
    """Return it demangled, where binutils is installed, and cut to a length that can be read."""
    if re.fullmatch(r"_Z[\w$.]+", name, re.ASCII) and len(name) <= _MAX_MANGLED:
        try:
            command = ["c++filt", "--no-recurse-limit", name]
            run = subprocess.run(command, capture_output=True, text=True, check=True, timeout=5)
            # SYCL names a kernel as C++ names a type's name.
            name = run.stdout.strip().removeprefix("typeinfo name for ")
        except (OSError, subprocess.SubprocessError):
            pass
    if wrapped := _WRAPPED.fullmatch(name):
        name = wrapped[1]
    name = "".join(each if each.isprintable() else "?" for each in name)
    return name if len(name) <= _MAX_SHOWN else f"{name[:_MAX_SHOWN]}..."


def shown_name(kernel: str) -> str:
    """Return what a sentence calls it, from its own name or its `readable` one.

    A lambda's name spells out each scope and parameter, and the line beside it says more.
    """
    name = readable(kernel)
    if (found := _LAMBDA.fullmatch(name)) and not name.startswith("sycl::"):
        return f"(lambda {found[2]} in {found[1]})"
    if name.startswith("sycl::_V1::detail::NDRangeReduction<"):
        return "(a reduction)"
    return name.replace("sycl::_V1::", "sycl::")
