"""Level Zero's C interface onto a `Machine`. Importing this package builds nothing.

`NativeDriver` serves libraries in this process, and `DriverServer` serves other processes.
"""

from l0sim.native.attached import NativeDriver
from l0sim.native.backtraces import Backtrace, Life
from l0sim.native.cache import cached, require_supported_system
from l0sim.native.clients import Client
from l0sim.native.crossings import GRACE_S
from l0sim.native.guard import NativeCrash
from l0sim.native.orphans import end_with_parent
from l0sim.native.server import DriverServer
from l0sim.native.shim import alternative_driver, stand_in_loader
from l0sim.native.vigil import NAPS

__all__ = [
    "GRACE_S",
    "NAPS",
    "Backtrace",
    "Client",
    "DriverServer",
    "Life",
    "NativeCrash",
    "NativeDriver",
    "alternative_driver",
    "cached",
    "end_with_parent",
    "require_supported_system",
    "stand_in_loader",
]
