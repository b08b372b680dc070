"""Level Zero's C interface onto a `Machine`. Importing this package builds nothing.

`NativeDriver` serves libraries in this process, and `DriverServer` serves other processes.
"""

from l0sim.compiled.runtime import OPENCL_RUNTIME
from l0sim.native.attached import NativeDriver
from l0sim.native.backtraces import Backtrace, Life
from l0sim.native.clients import Client
from l0sim.native.crossings import GRACE_S
from l0sim.native.guard import NativeCrash
from l0sim.native.libraries import build_all_libraries
from l0sim.native.process import Fault, Process
from l0sim.native.protocol import LOG_VARIABLE, SHIM_LINK, VARIABLES_FILE, XPTI_VARIABLE
from l0sim.native.sanitizers import (
    Sanitizer,
    runtimes_of,
    sanitizer_of,
    sanitizer_options,
)
from l0sim.native.server import DriverServer
from l0sim.native.shim import alternative_driver, shim_behind_a_loader, stand_in_loader
from l0sim.native.symbols import llvm_symbolizer
from l0sim.native.vigil import NAPS
from l0sim.native.xpti import DESCRIBE, xpti_dispatcher
from l0sim.system.c_compiler import compile_c
from l0sim.system.cache import cache_directory, cached, require_supported_system
from l0sim.system.orphans import end_with_parent
from l0sim.system.wheels import SUPPORT_LIBRARIES, Download, Package, pip_command

__all__ = [
    "DESCRIBE",
    "GRACE_S",
    "LOG_VARIABLE",
    "NAPS",
    "OPENCL_RUNTIME",
    "SHIM_LINK",
    "SUPPORT_LIBRARIES",
    "VARIABLES_FILE",
    "XPTI_VARIABLE",
    "Backtrace",
    "Client",
    "Download",
    "DriverServer",
    "Fault",
    "Life",
    "NativeCrash",
    "NativeDriver",
    "Package",
    "Process",
    "Sanitizer",
    "alternative_driver",
    "build_all_libraries",
    "cache_directory",
    "cached",
    "compile_c",
    "end_with_parent",
    "llvm_symbolizer",
    "pip_command",
    "require_supported_system",
    "runtimes_of",
    "sanitizer_of",
    "sanitizer_options",
    "shim_behind_a_loader",
    "stand_in_loader",
    "xpti_dispatcher",
]
