"""The platform: the driver, its devices and the choices that hold for a whole process."""

import itertools
from collections.abc import Sequence
from functools import cached_property

from adapter.api import handles
from adapter.api.types import Crash, UrError, UrResult
from adapter.common.device import Device
from adapter.common.heap import CheckedHeap
from adapter.common.locks import AdapterLock, NoLock
from adapter.common.settings import Settings, Unreadable
from adapter.contract.rules import CRASH
from adapter.steps import Steps, step
from l0sim import Machine, MemoryType

APPENDED_LISTS = "ZE_experimental_immediate_command_list_append"


@step
def relaxes_limits(adapter: str, memory_type: MemoryType, settings: Settings) -> bool:
    """v2 always asks for more than a device's largest allocation. v1 goes by the kind of USM."""
    if adapter == "v2" or memory_type is MemoryType.SHARED:
        return True
    return memory_type is MemoryType.DEVICE and bool(settings.relaxed_limits)


class Backend(handles.Backend):
    launches_with_arguments = False
    """Whether a launch passes the kernel's arguments in the same driver call."""

    def __init__(self, machine: Machine, settings: Settings, steps: Steps) -> None:
        self.steps = steps
        self.machine = machine
        self.ze = machine.ze
        self.costs, self.spend = machine.profile.costs, machine.scheduler.spend
        self.heap = CheckedHeap(machine) if machine.checks else handles.Heap()
        self.settings = settings
        self.driver = self.ze.driver_get_properties()
        self.next_queue_id = itertools.count().__next__
        self.next_buffer_id = itertools.count().__next__

    def devices(self) -> Sequence[Device]:
        return self._devices

    def relaxes_limits(self, memory_type: MemoryType) -> bool:
        """Whether it asks the driver for more than a device's largest allocation."""
        return self.steps[relaxes_limits](self.name, memory_type, self.settings)

    def require_appended_lists(self) -> None:
        """Refuse what needs an immediate list to run a regular one, if the driver cannot."""
        if APPENDED_LISTS not in self.driver.extensions:
            raise UrError(UrResult.UNSUPPORTED_FEATURE, f"the driver lacks {APPENDED_LISTS}")

    def lock(self, name: str) -> AdapterLock:
        return NoLock() if self.settings.single_thread else self.machine.host.lock(name)

    @cached_property
    def _devices(self) -> list[Device]:
        self._require_readable_variables()
        return [Device(self.ze, device) for device in self.ze.device_get()]

    def _require_readable_variables(self) -> None:
        """Fail as a preset's release does before it lists a device."""
        if (fatal := self.settings.fatal) is not None:
            call = self.machine.scheduler.caller()
            message = f"{call} crashed: the adapter cannot read {fatal.name} as a number"
            self.machine.findings.add(CRASH, call, message, "A real process aborts as it loads UR.")
            raise Crash(message)
        engines: object = self.settings.copy_engines
        if isinstance(engines, Unreadable):
            raise engines.error
