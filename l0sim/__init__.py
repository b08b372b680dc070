"""A simulated Level Zero machine. Start from `Machine`.

Programs may rely on the names in `__all__`. The rest are here for the layers above, which import
nothing else from this package but `l0sim.native`.
"""

from l0sim.checks import rules as rules
from l0sim.checks.arbiter import Ruling as Ruling
from l0sim.checks.blocks.check import LoggedRun as LoggedRun
from l0sim.checks.growth import Holdings as Holdings
from l0sim.checks.leaks import line_of as line_of
from l0sim.checks.leaks import listing as listing
from l0sim.compiled.launcher import KERNEL_TIMEOUT_S as KERNEL_TIMEOUT_S
from l0sim.compiled.spirv import SPIRV_MAGIC
from l0sim.compiled.workers import SpareWorker as SpareWorker
from l0sim.core import choices as choices
from l0sim.core.calls import Call as Call
from l0sim.core.declarations import Declaration as Declaration
from l0sim.core.declarations import Declared as Declared
from l0sim.core.declarations import add_methods as add_methods
from l0sim.core.declarations import declared_by as declared_by
from l0sim.core.errors import Hang, InputError
from l0sim.core.errors import require_ran as require_ran
from l0sim.core.findings import MAX_LOCATIONS as MAX_LOCATIONS
from l0sim.core.findings import Blame as Blame
from l0sim.core.findings import Evidence as Evidence
from l0sim.core.findings import Finding
from l0sim.core.findings import Findings as Findings
from l0sim.core.findings import Rule as Rule
from l0sim.core.findings import Severity as Severity
from l0sim.core.findings import Side as Side
from l0sim.core.findings import Span as Span
from l0sim.core.findings import Touch as Touch
from l0sim.core.inputs import load_named as load_named
from l0sim.core.inputs import read_input as read_input
from l0sim.core.inputs import read_text as read_text
from l0sim.core.inputs import read_toml as read_toml
from l0sim.core.lines import NEAR_BYTES as NEAR_BYTES
from l0sim.core.lines import file_and_line as file_and_line
from l0sim.core.locks import Gate as Gate
from l0sim.core.locks import Lock
from l0sim.core.places import Frame as Frame
from l0sim.core.places import Location as Location
from l0sim.core.places import LogLine as LogLine
from l0sim.core.places import Place as Place
from l0sim.core.places import Stack as Stack
from l0sim.core.places import Where as Where
from l0sim.core.places import source_of as source_of
from l0sim.core.scheduler import Thread
from l0sim.core.sight import Watch as Watch
from l0sim.core.transcripts import Transcript as Transcript
from l0sim.core.transcripts import Transcripts as Transcripts
from l0sim.core.units import format_bytes as format_bytes
from l0sim.core.units import format_ns as format_ns
from l0sim.core.units import plural as plural
from l0sim.device.blocks import Block as Block
from l0sim.device.census import Census as Census
from l0sim.device.census import Gauge as Gauge
from l0sim.device.census import Measure as Measure
from l0sim.device.commands import Command as Command
from l0sim.device.commands import Op as Op
from l0sim.device.intents import Intent as Intent
from l0sim.device.intents import Intents as Intents
from l0sim.device.kernels import KernelCode
from l0sim.device.memory import Access as Access
from l0sim.device.memory import MemoryType, Pointer
from l0sim.device.objects import CommandList as ZeCommandList
from l0sim.device.objects import CommandQueue as ZeCommandQueue
from l0sim.device.objects import Context as ZeContext
from l0sim.device.objects import Event as ZeEvent
from l0sim.device.objects import EventPool as ZeEventPool
from l0sim.device.objects import ExecutableGraph as ZeExecutableGraph
from l0sim.device.objects import Fence as ZeFence
from l0sim.device.objects import Graph as ZeGraph
from l0sim.device.objects import Kernel as ZeKernel
from l0sim.device.objects import Module as ZeModule
from l0sim.device.synchronizers import Atomic as Atomic
from l0sim.device.topology import Device as ZeDevice
from l0sim.device.topology import QueueGroupFlag
from l0sim.device.waiting import FOREVER
from l0sim.host import Host
from l0sim.machine import Machine
from l0sim.profiles.loading import DEFAULT_DEVICE as DEFAULT_DEVICE
from l0sim.profiles.loading import built_in_profiles as built_in_profiles
from l0sim.profiles.loading import load_profile
from l0sim.profiles.schema import Profile
from l0sim.spec.types import (
    CommandListFlag,
    CommandQueueFlag,
    CommandQueueMode,
    CommandQueuePriority,
    CounterFlag,
    EventPoolFlag,
    EventScope,
    FreePolicy,
    LaunchChange,
    MemoryAdvice,
    MutableFlag,
    SchedulingHint,
    ZeError,
    ZeResult,
)
from l0sim.ze.driver import Driver
from l0sim.ze.functions import ZE_FUNCTIONS as ZE_FUNCTIONS
from l0sim.ze.functions import concerns_work as concerns_work
from l0sim.ze.functions import is_an_append as is_an_append
from l0sim.ze.methods import DriverMethods as DriverMethods

__all__ = [
    "FOREVER",
    "SPIRV_MAGIC",
    "CommandListFlag",
    "CommandQueueFlag",
    "CommandQueueMode",
    "CommandQueuePriority",
    "CounterFlag",
    "Driver",
    "EventPoolFlag",
    "EventScope",
    "Finding",
    "FreePolicy",
    "Hang",
    "Host",
    "InputError",
    "KernelCode",
    "LaunchChange",
    "Lock",
    "Machine",
    "MemoryAdvice",
    "MemoryType",
    "MutableFlag",
    "Pointer",
    "Profile",
    "QueueGroupFlag",
    "SchedulingHint",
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
    "load_profile",
]
