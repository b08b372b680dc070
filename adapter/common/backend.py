"""The platform: the driver, its devices and the choices that hold for a whole process."""

import itertools
from collections.abc import Sequence
from functools import cached_property

from adapter.api import handles
from adapter.common.device import Device
from adapter.common.heap import CheckedHeap
from adapter.common.locks import AdapterLock, NoLock
from adapter.common.settings import Settings
from adapter.steps import Steps
from l0sim import Machine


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

    def lock(self, name: str) -> AdapterLock:
        return NoLock() if self.settings.single_thread else self.machine.host.lock(name)

    @cached_property
    def _devices(self) -> list[Device]:
        return [Device(self.ze, device) for device in self.ze.device_get()]
