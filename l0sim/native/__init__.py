"""Level Zero's C interface onto a `Machine`. Importing this package builds nothing.

`NativeDriver` serves libraries in this process, and `DriverServer` serves other processes.
"""

from l0sim.native.attached import NativeDriver
from l0sim.native.backtraces import Backtrace
from l0sim.native.cache import cached, require_supported_system
from l0sim.native.clients import Client
from l0sim.native.crossings import GRACE_S
from l0sim.native.guard import NativeCrash
from l0sim.native.server import DriverServer
from l0sim.native.shim import alternative_driver, stand_in_loader

__all__ = [
    "GRACE_S",
    "Backtrace",
    "Client",
    "DriverServer",
    "NativeCrash",
    "NativeDriver",
    "alternative_driver",
    "cached",
    "require_supported_system",
    "stand_in_loader",
]
