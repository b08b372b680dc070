"""A Level Zero device, with the facts that the adapters choose by."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from adapter.api import handles
from adapter.api.types import LaunchCapability
from l0sim import Driver, QueueGroupFlag, ZeDevice

_DG2_IP_VERSION = 0x030DC000
_AFTER_DG2_IP_VERSION = 0x030F0000
_MTL_AND_ARL_IP_VERSIONS = (range(0x03118000, 0x0311C005), range(0x03128000, 0x03128005))
_PVC_IDS = (0xBD0, 0xB60)
_DG2_IMMEDIATE_DRIVER = (1, 5, 30820)


class Engine(NamedTuple):
    ordinal: int
    slot: int
    """The queue's index within its group."""


class Device(handles.Device):
    def __init__(self, ze: Driver, handle: ZeDevice, parent: "Device | None" = None) -> None:
        self.ze = handle
        self.root: Device = parent or self
        self.properties = ze.device_get_properties(handle)
        self._driver = ze
        self._groups = ze.device_get_command_queue_group_properties(handle)
        engines = [
            (Engine(ordinal, slot), QueueGroupFlag.COMPUTE in group.flags)
            for ordinal, group in enumerate(self._groups)
            for slot in range(group.num_queues)
        ]
        self.compute_engines = [engine for engine, computes in engines if computes]
        self.copy_engines = [engine for engine, computes in engines if not computes]
        """The main engine, then the link engines."""

    def __repr__(self) -> str:
        return repr(self.ze)

    @property
    def is_dg2(self) -> bool:
        return self.properties.device_id & 0xFF00 == 0x5600

    @property
    def is_integrated(self) -> bool:
        return self.properties.integrated

    @property
    def is_pvc(self) -> bool:
        return self.properties.device_id & 0xFF0 in _PVC_IDS

    def prefers_immediate_lists(self, driver_version: tuple[int, ...]) -> bool:
        ip_version = self.properties.ip_version
        if any(ip_version in family for family in _MTL_AND_ARL_IP_VERSIONS):
            return False
        if ip_version >= _AFTER_DG2_IP_VERSION or self.is_pvc:
            return True
        return ip_version >= _DG2_IP_VERSION and driver_version >= _DG2_IMMEDIATE_DRIVER

    def copy_engines_can_fill(self, pattern_size: int) -> bool:
        groups = (self._groups[engine.ordinal] for engine in self.copy_engines)
        return all(pattern_size <= group.max_fill_pattern_bytes for group in groups)

    def launch_capabilities(self) -> LaunchCapability:
        launch = self.properties.launch
        granted = (
            launch.cooperative,
            launch.max_cluster_groups,
            launch.work_group_memory_bytes,
            launch.opportunistic_serialization,
        )
        return LaunchCapability(sum(itertools.compress(LaunchCapability, granted)))

    def native(self) -> ZeDevice:
        return self.ze

    def partition(self) -> Sequence["Device"]:
        return self._tiles

    @cached_property
    def _tiles(self) -> list["Device"]:
        tiles = self._driver.device_get_sub_devices(self.ze)
        return [Device(self._driver, tile, self) for tile in tiles]
