"""The fields of a device profile. docs/devices.md describes them for users."""

from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import ge, le, matches_re

MAX_CARDS = 64
_POOL_PAGE_BYTES = 2**16


def _number(low: int, high: int = 2**64) -> Any:
    return field(validator=[ge(low), le(high)])


@frozen(kw_only=True)
class DriverProfile:
    version: str = field(validator=matches_re(r"\d{1,3}\.\d{1,3}\.\d{1,5}"))
    extensions: tuple[str, ...]
    missing_functions: tuple[str, ...] = ()
    implicit_counter_events: bool
    cpu_copy_to_device_bytes: int = _number(0)
    cpu_copy_from_device_bytes: int = _number(0)
    cpu_copy_usm_to_device_bytes: int = field(default=0, validator=[ge(0), le(2**64)])
    cpu_copy_usm_from_device_bytes: int = field(default=0, validator=[ge(0), le(2**64)])
    split_copy_bytes: int = _number(0)
    event_slot_bytes: int = field(default=256, validator=[ge(1), le(2**20)])

    def event_pool_bytes(self, count: int) -> int:
        """Return the size of the one allocation that a pool of `count` events has."""
        return -(-count * self.event_slot_bytes // _POOL_PAGE_BYTES) * _POOL_PAGE_BYTES


@frozen(kw_only=True)
class Engines:
    """Engines per tile."""

    compute: int = _number(1, 64)
    main_copy: int = _number(0, 1)
    link_copy: int = _number(0, 64)
    concurrent_kernels: int = _number(1, 4096)
    copy_fill_pattern_bytes: int = _number(1)


@frozen(kw_only=True)
class Launch:
    """What a device grants beyond a plain launch. A limit of 0 means that it has no such thing."""

    cooperative: bool
    cooperative_threads: int = _number(0)
    simd_width: int = _number(1)
    max_cluster_groups: int = _number(0)
    work_group_memory_bytes: int = _number(0, 2**30)
    opportunistic_serialization: bool = field()
    mutable_kernels: bool = True
    """Whether a mutable list can change a launch's arguments and kernel, beyond its sizes."""


@frozen(kw_only=True)
class Timer:
    tick_ns: int = _number(1)
    global_bits: int = _number(8, 64)
    kernel_bits: int = _number(8, 64)

    def global_ticks(self, time_ns: int) -> int:
        """Return what the device's clock reads at that time. It wraps."""
        return time_ns // self.tick_ns % (1 << self.global_bits)


@frozen(kw_only=True)
class Costs:
    """A call or a lock takes at least 1 ns, so that a polling loop moves the clock."""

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
    atomic_ns: int = field(default=10, validator=[ge(1), le(2**64)])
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
    name: str
    family: str = ""
    """Cards of different families have different driver handles, and no peer access."""
    integrated: bool = False
    device_id: int = _number(0, 0xFFFF)
    ip_version: int = _number(0, 2**32 - 1)
    cards: int = _number(1, MAX_CARDS)
    tiles: int = _number(1, 4)
    hierarchy: Literal["flat", "composite"] = field()
    tile_memory_bytes: int = _number(1)
    max_alloc_bytes: int = field(default=0, validator=[ge(0), le(2**64)])
    """With 0, an allocation may be as large as the device's memory."""
    max_group_size: int = _number(1, 2**16)
    peer_access: bool = True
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
