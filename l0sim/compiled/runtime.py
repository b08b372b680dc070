"""What compiled kernels need in the cache: Intel's OpenCL runtime, and our reader of marks."""

import hashlib
from functools import partial
from pathlib import Path

from l0sim.system.c_compiler import compile_c
from l0sim.system.cache import cached
from l0sim.system.wheels import Download, Package

VERSION = "2026.2.1"
LIBRARY, CLANG = "libintelocl.so", "libcommon_clang.so"
OPENCL_RUNTIME = Download(
    f"Intel's OpenCL runtime for CPUs {VERSION}",
    f"opencl-{VERSION}",
    Package(
        f"intel-opencl-rt=={VERSION}",
        r"lib(intelocl|common_clang|ocl_svml_\w+|tbb|tbbmalloc)\.so[.\d]*|cl\w+\.(rtl|o)|cl\.cfg",
        (LIBRARY, CLANG, "libtbb.so.12", "clbltfnshared.rtl"),
    ),
)
_SCANNER = Path(__file__).with_name("worker") / "scan.c"


def scanner() -> Path:
    """Return the library with which a worker reads the marks. Raises `InputError`."""
    digest = hashlib.sha256(_SCANNER.read_bytes()).hexdigest()[:16]
    words = "-shared", "-fPIC", "-O2", "-pthread", str(_SCANNER), "-o", "scan.so"
    build = partial(compile_c, "the reader of kernels' accesses", words)
    return cached(f"shim/{digest}", build) / "scan.so"
