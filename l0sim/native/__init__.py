"""Level Zero's C interface onto a `Machine`. Importing this package builds nothing.

`NativeDriver` serves libraries in this process.
"""

from l0sim.native.attached import NativeDriver
from l0sim.native.cache import cached, require_supported_system
from l0sim.native.shim import alternative_driver, stand_in_loader

__all__ = [
    "NativeDriver",
    "alternative_driver",
    "cached",
    "require_supported_system",
    "stand_in_loader",
]
