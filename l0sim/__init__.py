"""A simulated Level Zero machine. Start from `Machine`.

docs/python-api.md says which of these names programs may rely on. The rest are here for the
layers above, which import nothing else from this package.
"""

from l0sim.checks import rules
from l0sim.checks.growth import Holdings
from l0sim.core import choices
from l0sim.core.errors import Hang, InputError
from l0sim.core.findings import Call, Finding, Findings, Location, Rule
from l0sim.core.locks import Lock
from l0sim.core.scheduler import Thread
from l0sim.core.units import format_bytes, format_ns
from l0sim.device.commands import Command, Op
from l0sim.device.memory import MemoryType, Pointer
from l0sim.device.topology import Device as ZeDevice
from l0sim.device.topology import QueueGroupFlag
from l0sim.device.waiting import FOREVER
from l0sim.host import Host
from l0sim.machine import Machine
from l0sim.profiles.loading import load_profile
from l0sim.profiles.schema import Profile
from l0sim.ze.driver import Driver
from l0sim.ze.kernels import SPIRV_MAGIC
from l0sim.ze.objects import CommandList as ZeCommandList
from l0sim.ze.objects import CommandQueue as ZeCommandQueue
from l0sim.ze.objects import Context as ZeContext
from l0sim.ze.objects import Event as ZeEvent
from l0sim.ze.objects import EventPool as ZeEventPool
from l0sim.ze.objects import ExecutableGraph as ZeExecutableGraph
from l0sim.ze.objects import Fence as ZeFence
from l0sim.ze.objects import Graph as ZeGraph
from l0sim.ze.objects import Kernel as ZeKernel
from l0sim.ze.objects import Module as ZeModule
from l0sim.ze.types import (
    CommandListFlag,
    CommandQueueFlag,
    CommandQueueMode,
    CommandQueuePriority,
    CounterFlag,
    EventPoolFlag,
    EventScope,
    FreePolicy,
    KernelCode,
    MemoryAdvice,
    ZeError,
    ZeResult,
)

__all__ = [
    "FOREVER",
    "SPIRV_MAGIC",
    "Call",
    "Command",
    "CommandListFlag",
    "CommandQueueFlag",
    "CommandQueueMode",
    "CommandQueuePriority",
    "CounterFlag",
    "Driver",
    "EventPoolFlag",
    "EventScope",
    "Finding",
    "Findings",
    "FreePolicy",
    "Hang",
    "Holdings",
    "Host",
    "InputError",
    "KernelCode",
    "Location",
    "Lock",
    "Machine",
    "MemoryAdvice",
    "MemoryType",
    "Op",
    "Pointer",
    "Profile",
    "QueueGroupFlag",
    "Rule",
    "Thread",
    "ZeCommandList",
    "ZeCommandQueue",
    "ZeContext",
    "ZeDevice",
    "ZeError",
    "ZeEvent",
    "ZeEventPool",
    "ZeExecutableGraph",
    "ZeFence",
    "ZeGraph",
    "ZeKernel",
    "ZeModule",
    "ZeResult",
    "choices",
    "format_bytes",
    "format_ns",
    "load_profile",
    "rules",
]
