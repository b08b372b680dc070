"""Devices and their engines, built from a profile."""

from collections.abc import Sequence
from enum import IntFlag

from attrs import define, field, frozen

from l0sim.core.units import format_bytes
from l0sim.device.engines import Engine
from l0sim.profiles.schema import Profile
from l0sim.spec.types import ZeError, ZeResult


class QueueGroupFlag(IntFlag):
    COMPUTE = 1
    COPY = 2
    COOPERATIVE_KERNELS = 4


@frozen
class QueueGroup:
    """One entry of `zeDeviceGetCommandQueueGroupProperties`. Its position is its ordinal."""

    flags: QueueGroupFlag
    num_queues: int
    max_fill_pattern_bytes: int


@define(eq=False, repr=False)
class Device:
    """A Level Zero device: a card, or one tile of it."""

    name: str
    card: int
    profile: Profile
    memory_bytes: int
    groups: list[QueueGroup]
    engines: list[list[Engine]]
    parent: "Device | None" = None
    sub_devices: list["Device"] = field(factory=list)
    allocated_bytes: int = 0

    def __repr__(self) -> str:
        return self.name

    @property
    def root(self) -> "Device":
        return self.parent or self

    def reaches(self, peer: "Device") -> bool:
        """Whether it can touch the memory of `peer`.

        That two families cannot is assumed: the real driver finds out by trying to share a buffer.
        """
        ours, theirs = self.profile, peer.profile
        return self.root is peer.root or (
            ours.peer_access and theirs.peer_access and ours.family == theirs.family
        )

    @property
    def max_alloc_bytes(self) -> int:
        """The largest allocation, unless limits are relaxed."""
        return min(self.memory_bytes, self.profile.max_alloc_bytes or self.memory_bytes)

    @property
    def free_bytes(self) -> int:
        """A composite card spreads its own allocations evenly over its tiles."""
        if self.sub_devices:
            return len(self.sub_devices) * min(tile.free_bytes for tile in self.sub_devices)
        share = self.parent.allocated_bytes // len(self.parent.sub_devices) if self.parent else 0
        return self.memory_bytes - self.allocated_bytes - share

    def take(self, size: int, on_host: bool = False) -> None:
        """Count that much of its memory as used. Raises `ZeError` if there is no room."""
        if size > self.free_bytes:
            reason = f"{self} has {format_bytes(self.free_bytes)} free"
            result = ZeResult.OUT_OF_HOST_MEMORY if on_host else ZeResult.OUT_OF_DEVICE_MEMORY
            raise ZeError(result, reason)
        self.allocated_bytes += size


def build_devices(profile: Profile) -> list[Device]:
    """Return the root devices, as `zeDeviceGet` lists them."""
    roots: list[Device] = []
    for card, kind in enumerate(profile.each_card):
        if kind.hierarchy == "flat" or kind.tiles == 1:
            roots += [_tile(kind, f"device[{len(roots) + n}]", card) for n in range(kind.tiles)]
        else:
            roots.append(_composite(kind, f"device[{len(roots)}]", card))
    return roots


def by_family(roots: Sequence[Device]) -> list[list[Device]]:
    """Return the devices of each driver handle: discrete families first, the newest leading."""
    families: dict[str, list[Device]] = {}
    for root in roots:
        families.setdefault(root.profile.family, []).append(root)
    return sorted(
        families.values(),
        key=lambda each: (each[0].profile.integrated, -each[0].profile.ip_version),
    )


def _tile(profile: Profile, name: str, card: int) -> Device:
    counts, costs = profile.engines, profile.costs
    flags = QueueGroupFlag.COMPUTE | QueueGroupFlag.COPY
    if profile.launch.cooperative:
        flags |= QueueGroupFlag.COOPERATIVE_KERNELS
    groups = [QueueGroup(flags, counts.compute, 2**64 - 1)]
    compute = counts.concurrent_kernels, costs.compute_switch_ns, costs
    copy = 1, costs.copy_switch_ns, costs
    engines = [[Engine(f"{name}.compute[{n}]", *compute) for n in range(counts.compute)]]
    for kind, count in (("main_copy", counts.main_copy), ("link_copy", counts.link_copy)):
        if count:
            groups.append(QueueGroup(QueueGroupFlag.COPY, count, counts.copy_fill_pattern_bytes))
            engines.append([Engine(f"{name}.{kind}[{n}]", *copy) for n in range(count)])
    return Device(name, card, profile, profile.tile_memory_bytes, groups, engines)


def _composite(profile: Profile, name: str, card: int) -> Device:
    """A card shows one compute queue and the copy engines of its first tile."""
    tiles = [_tile(profile, f"{name}.tile[{n}]", card) for n in range(profile.tiles)]
    compute, *copy_groups = tiles[0].groups
    root = Device(
        name,
        card,
        profile,
        profile.tile_memory_bytes * profile.tiles,
        [QueueGroup(compute.flags, 1, compute.max_fill_pattern_bytes), *copy_groups],
        tiles[0].engines,
        sub_devices=tiles,
    )
    for tile in tiles:
        tile.parent = root
    return root
