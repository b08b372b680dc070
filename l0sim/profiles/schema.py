"""The fields of a device profile."""

from typing import Any, Literal

from attrs import NOTHING, field, frozen
from attrs.validators import ge, le, matches_re

MAX_CARDS = 64
_POOL_PAGE_BYTES = 2**16


def _number(low: int, high: int = 2**64, default: object = NOTHING) -> Any:
    return field(default=default, validator=[ge(low), le(high)])


@frozen(kw_only=True)
class DriverProfile:
    version: str = field(validator=matches_re(r"\d{1,3}\.\d{1,3}\.\d{1,5}"))
    """Such as `1.6.33578`. It also decides the API version that the driver reports."""
    extensions: tuple[str, ...]
    """The driver reports these. No call is refused for a missing one."""
    missing_functions: tuple[str, ...] = ()
    """Real names of functions. Each gives `UNSUPPORTED_FEATURE`, and cannot be looked up."""
    implicit_counter_events: bool
    """A regular event becomes counter-based when an in-order immediate list signals it."""
    cpu_copy_to_device_bytes: int = _number(0)
    """On an immediate list, the append itself copies this much from pageable to device memory."""
    cpu_copy_from_device_bytes: int = _number(0)
    """As much as it copies from device to pageable memory."""
    cpu_copy_usm_to_device_bytes: int = _number(0, default=0)
    """With nothing to wait for, as much as it copies from host USM to device memory."""
    cpu_copy_usm_from_device_bytes: int = _number(0, default=0)
    """With nothing to wait for, as much as it copies from device memory to host USM."""
    split_copy_bytes: int = _number(0)
    """A copy engine moves the bytes beyond these at the host link's full speed, as if split."""
    event_slot_bytes: int = _number(1, 2**20, default=256)
    """What an event takes of its pool, which is one allocation of a multiple of 64 KiB."""

    def event_pool_bytes(self, count: int) -> int:
        """Return the size of the one allocation that a pool of `count` events has."""
        return -(-count * self.event_slot_bytes // _POOL_PAGE_BYTES) * _POOL_PAGE_BYTES


@frozen(kw_only=True)
class Engines:
    """Engines per tile."""

    compute: int = _number(1, 64)
    """Queues in the compute group, ordinal 0."""
    main_copy: int = _number(0, 1)
    """Queues in the next group. An empty group takes no ordinal."""
    link_copy: int = _number(0, 64)
    """Queues in the last group."""
    concurrent_kernels: int = _number(1, 4096)
    """Commands that one compute engine runs at once. A copy engine runs one."""
    copy_fill_pattern_bytes: int = _number(1)
    """The longest fill pattern on a copy engine."""


@frozen(kw_only=True)
class Launch:
    """What a device grants beyond a plain launch. What is false or 0 gets `UNSUPPORTED_FEATURE`."""

    cooperative: bool
    """Whether it has cooperative launches."""
    cooperative_threads: int = _number(0)
    """The hardware threads of a tile that such a launch may use. Its groups get a quarter of them
    with two compute engines, and an eighth with more. One group always fits. Unlike the real
    driver, the model does not lower that for barriers or local memory.
    """
    simd_width: int = _number(1)
    """Work-items for each hardware thread, in that limit."""
    max_cluster_groups: int = _number(0)
    """The most groups in a cluster."""
    work_group_memory_bytes: int = _number(0, 2**30)
    """The most that a launch may ask for. A Python kernel gets it as a last argument, zeroed."""
    opportunistic_serialization: bool = field()
    """Whether a launch may ask to skip `dependency_gap_ns`."""
    mutable_kernels: bool = True
    """Whether a mutable list can change a launch's arguments and kernel, beyond its sizes."""


@frozen(kw_only=True)
class Timer:
    tick_ns: int = _number(1)
    """The length of a timestamp's tick. It is assumed."""
    global_bits: int = _number(8, 64)
    """The valid bits of a global timestamp, after which it wraps."""
    kernel_bits: int = _number(8, 64)
    """The valid bits of a kernel's timestamp."""

    def global_ticks(self, time_ns: int) -> int:
        """Return what the device's clock reads at that time. It wraps."""
        return time_ns // self.tick_ns % (1 << self.global_bits)


@frozen(kw_only=True)
class Costs:
    """Only the `timed` schedule follows the device's costs. The host's apply under every schedule.

    An engine is shared while it has another list's work that the host has not seen end. A pooled
    event is one that is not counter-based. A transfer runs at the speed of the slowest link that it
    crosses. A call or a lock takes at least 1 ns, so that a polling loop moves the clock.
    """

    default_call_ns: int = _number(1)
    append_in_order_ns: int = _number(0)
    append_signal_ns: int = _number(0)
    append_wait_ns: int = _number(0)
    append_shared_ns: int = _number(0)
    adapter_call_ns: int = _number(0)
    v1_command_ns: int = _number(0)
    v1_new_event_ns: int = _number(0)
    v1_retire_ns: int = _number(0)
    lock_ns: int = _number(1)
    lock_handoff_ns: int = _number(0)
    atomic_ns: int = _number(1, default=10)
    submit_lock_ns: int = _number(0)
    launch_latency_ns: int = _number(0)
    dependency_gap_ns: int = _number(0)
    pooled_wait_ns: int = _number(0)
    host_wake_ns: int = _number(0)
    dispatch_ns: int = _number(0)
    compute_switch_ns: int = _number(0)
    copy_switch_ns: int = _number(0)
    pooled_switch_ns: int = _number(0)
    control_ns: int = _number(0)
    kernel_ns: int = _number(0)
    wave_ns: int = _number(0)
    memory_latency_ns: int = _number(0)
    copy_ns: int = _number(0)
    copy_engine_ns: int = _number(0)
    copy_signal_ns: int = _number(0)
    upload_gb_per_s: int = _number(1)
    download_gb_per_s: int = _number(1)
    cpu_copy_gb_per_s: int = _number(1)
    cache_gb_per_s: int = _number(1)
    device_gb_per_s: int = _number(1)
    host_gb_per_s: int = _number(1)
    tile_gb_per_s: int = _number(1)
    peer_gb_per_s: int = _number(1)
    call_ns: dict[str, int] = field()

    def of_call(self, function: str) -> int:
        return self.call_ns.get(function, self.default_call_ns)

    @call_ns.validator
    def _check_calls(self, _: object, calls: dict[str, int]) -> None:
        for function, ns in calls.items():
            if ns < 1:
                raise ValueError(f"'{function}' must be >= 1: {ns}")


@frozen(kw_only=True)
class Profile:
    """One or more identical cards, and those `beside` them. Get one from `load_profile`.

    The host and the driver are the first card's: its version, its extensions and what calls cost.
    """

    format: Literal[1]
    """The version of this file format. It is optional with a `base`."""
    name: str
    """The device reports it."""
    family: str = ""
    """Cards of different families have different driver handles, and no peer access."""
    integrated: bool = False
    """All USM counts against one memory, and the adapters keep buffers in host memory."""
    device_id: int = _number(0, 0xFFFF)
    """Its PCI id."""
    ip_version: int = _number(0, 2**32 - 1)
    """Its generation, as the driver reports it."""
    cards: int = _number(1, MAX_CARDS)
    """`NAME:CARDS` overrides it."""
    tiles: int = _number(1, 4)
    """Those of each card."""
    hierarchy: Literal["flat", "composite"] = field()
    """Flat lists each tile as a device. Composite lists each card, with its tiles as sub-devices.
    """
    tile_memory_bytes: int = _number(1)
    """What a program can allocate on each tile."""
    max_alloc_bytes: int = _number(0, default=0)
    """The largest allocation, unless it relaxes the limits. With 0 it is the device's memory."""
    max_group_size: int = _number(1, 2**16)
    """The most work-items in a group."""
    peer_access: bool = True
    """Whether two cards of one family reach each other's memory. It is assumed but on PVC."""
    driver: DriverProfile = field()
    engines: Engines = field()
    launch: Launch = field()
    timer: Timer = field()
    costs: Costs = field()
    beside: tuple["Profile", ...] = ()
    """The machine's other kinds of card. No file has this key."""

    @property
    def each_card(self) -> list["Profile"]:
        """The profile of every card of the machine, in order."""
        return [self] * self.cards + [card for kind in self.beside for card in kind.each_card]
