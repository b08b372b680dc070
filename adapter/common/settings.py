"""The adapter's environment variables. Only the command line takes them from the shell."""

import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

from attrs import field, fields, frozen

from adapter.api.types import UrError, UrResult
from l0sim import InputError

_UR, _PI = "UR_L0_", "SYCL_PI_LEVEL_ZERO_"
_NEVER = sys.maxsize

# People paste these from the command that recorded their log. None changes a modelled call.
_WITHOUT_EFFECT = (
    "ONEAPI_DEVICE_SELECTOR",
    "UR_ENABLE_LAYERS",
    "UR_L0_DEBUG",
    "UR_L0_LEAKS_DEBUG",
    "UR_LOG_LEVEL_ZERO",
    "UR_LOG_LOADER",
    "UR_LOG_TRACING",
    "ZE_DEBUG",
)
_UNHEEDED = (
    *(
        (_UR + suffix, _PI + suffix)
        for suffix in (
            "DISABLE_USM_ALLOCATOR",
            "EXPOSE_CSLICE_IN_AFFINITY_PARTITIONING",
            "SINGLE_ROOT_DEVICE_BUFFER_MIGRATION",
            "USE_NATIVE_USM_MEMCPY2D",
            "USM_ALLOCATOR",
            "USM_ALLOCATOR_TRACE",
            "USM_RESIDENT",
        )
    ),
    ("SYCL_UR_L0_DRIVER_SKIPLIST",),
    ("SYCL_UR_L0_LOADER_SKIPLIST",),
    ("SYCL_UR_L0_RESTRICT_USM_RESIDENCY_TO_P2P",),
    ("SYCL_USM_HOSTPTR_IMPORT",),
    ("UR_L0_ENABLE_SYSMAN_ENV_DEFAULT",),
    ("UR_L0_ENABLE_ZESINIT_DEFAULT",),
    ("UR_L0_INIT_ALL_DRIVERS",),
    ("UR_L0_OOQ_INTEGRATED_SIGNAL_EVENT",),
    ("UR_L0_USE_QUEUE_V2",),
    ("UR_L0_VECTOR_WIDTH_SIZE",),
)
NOT_MODELLED = tuple(name for names in _UNHEEDED for name in names)
"""Intel's binaries read these too. The Python adapters accept them, and do not heed them."""
ADAPTER_PREFIXES = _UR, _PI
RUNTIME_PREFIXES = "UR_", "SYCL_", "ZE_", "ZEL_", "ZES_", "ZET_", "UMF_", "ONEAPI_"
_NUMBERS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on"), "1"),
    **dict.fromkeys(("false", "f", "no", "n", "off"), "0"),
}


class Variable(NamedTuple):
    names: tuple[str, ...]
    """The first that is set wins."""
    parse: Callable[[str], object]
    """Raises a `ValueError` that says what it takes."""
    default: object = None
    setting: str | None = None
    """Its field of `Settings`, if the Python adapters heed it."""

    @property
    def expected(self) -> str:
        try:
            self.parse("")
        except ValueError as error:
            return str(error)
        return "any text"


@frozen
class Unreadable:
    """Stands in a preset for a value on which its release throws. Using it fails the call."""

    name: str

    @property
    def error(self) -> UrError:
        return UrError(UrResult.UNKNOWN, f"the adapter cannot read {self.name} as a number")

    def __bool__(self) -> bool:
        raise self.error


class ScopeMode(IntEnum):
    """Which events of a batched queue the host can see."""

    ALL_HOST_VISIBLE = 0
    PROXY_ON_DEMAND = 1
    PROXY_PER_BATCH = 2


@frozen
class BatchPolicy:
    fixed_size: int = 0
    """0 lets the size adapt, by the other fields."""
    start_size: int = 4
    max_size: int = 64
    step: int = 1
    early_limit: int = 3
    full_limit: int = 8


def _integer(text: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,18}", text):
        raise ValueError("a whole number")
    return int(text)


def _between(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"-?[0-9]{1,18}", text) or not low <= int(text) <= high:
            raise ValueError(f"a whole number from {low} to {high:,}")
        return int(text)

    return parse


def as_number(text: str) -> str:
    """Return 1 or 0 for a word such as `true` or `off`, and any other text as it is."""
    return _NUMBERS.get(text.strip().lower(), text)


def _switch(text: str) -> bool:
    try:
        return _integer(as_number(text)) != 0
    except ValueError:
        raise ValueError("0 or 1") from None


def _threshold(text: str) -> int:
    return number if (number := _integer(text)) >= 0 else _NEVER


def _batch_policy(text: str) -> BatchPolicy:
    if not re.fullmatch(r"[0-9]{1,9}|0(:[0-9]{1,9}){1,5}", text):
        raise ValueError("a size, or 0:start:max:step:early:full")
    return BatchPolicy(*map(int, text.split(":")))


def _copy_engines(text: str) -> range:
    text = as_number(text)
    if text == "-1:-1" or re.fullmatch(r"[0-9]{1,9}", text):
        return range(_NEVER if text != "-1:-1" and int(text) else 0)
    bounds = re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", text)
    if not bounds or int(bounds[1]) > int(bounds[2]):
        raise ValueError("0, 1 or a range of engines such as 0:3")
    return range(int(bounds[1]), int(bounds[2]) + 1)


def _named(default: object, parse: Callable[[str], object], *names: str) -> Any:
    return field(default=default, metadata={"names": names, "parse": parse})


def _aliased(default: object, parse: Callable[[str], object], suffix: str) -> Any:
    return _named(default, parse, _UR + suffix, _PI + suffix)


@frozen
class Settings:
    """What the variables say. None leaves the choice to the device or release."""

    trace_level: int = _named(0, _integer, "SYCL_UR_TRACE", "SYCL_PI_TRACE")
    """With 2 or -1, an idle queue batches too."""
    immediate_mode: int = _aliased(-1, _between(-1, 2), "USE_IMMEDIATE_COMMANDLISTS")
    """0: regular lists. 1: immediate ones. 2: immediate ones for each thread. -1: by device."""
    in_order_lists: bool | None = _named(None, _switch, _UR + "USE_DRIVER_INORDER_LISTS")
    """The driver orders in-order queues. Only 2025.0.0 to 2025.0.3 do that by default."""
    counter_events: bool = _named(True, _switch, _UR + "USE_DRIVER_COUNTER_BASED_EVENTS")
    """With the driver's in-order lists, immediate queues use counter-based events."""
    compute_batch: BatchPolicy = _aliased(BatchPolicy(), _batch_policy, "BATCH_SIZE")
    """A fixed size, or `0:start:max:step:early:full`. By default it is `0:4:64:1:3:8`."""
    copy_batch: BatchPolicy = _aliased(BatchPolicy(), _batch_policy, "COPY_BATCH_SIZE")
    """The size of a batch for a copy engine, in the same form."""
    pool_size: int = _named(
        256,
        _between(1, 2**31 - 1),
        _UR + "MAX_NUMBER_OF_EVENTS_PER_EVENT_POOL",
        "ZE_MAX_NUMBER_OF_EVENTS_PER_EVENT_POOL",
    )
    """The slots of each of the driver's event pools."""
    no_event_cache: bool = _aliased(False, _switch, "DISABLE_EVENTS_CACHING")
    """Each command gets a new event and a new pool."""
    reuse_discarded: bool = _aliased(True, _switch, "REUSE_DISCARDED_EVENTS")
    """Two events alternate on an in-order queue that discards its events."""
    scope_mode: int = _aliased(0, _between(0, 2), "DEVICE_SCOPE_EVENTS")
    """0: the host can see every event. 1: it gets a proxy on demand. 2: one for each batch."""
    filter_wait_lists: bool = _named(False, _switch, _PI + "FILTER_EVENT_WAIT_LIST")
    """Poll each dependency, and drop those that have finished."""
    list_threshold: int = _aliased(20, _threshold, "COMMANDLISTS_CLEANUP_THRESHOLD")
    """How many regular lists a queue has before a clean-up. Negative is never."""
    event_threshold: int = _aliased(
        1000, _threshold, "IMMEDIATE_COMMANDLISTS_EVENT_CLEANUP_THRESHOLD"
    )
    """How many events an immediate list has before a clean-up. Negative is never."""
    group_completions: bool = _named(
        False, _switch, _UR + "IMMEDIATE_COMMANDLISTS_BATCH_EVENT_COMPLETIONS"
    )
    """Poll one barrier for each group of events."""
    group_size: int = _named(
        256, _between(1, 2**31 - 1), _UR + "IMMEDIATE_COMMANDLISTS_EVENTS_PER_BATCH"
    )
    """The events in one such group."""
    max_groups: int = _named(10, _between(1, 2**31 - 1), _UR + "IMMEDIATE_COMMANDLISTS_BATCH_MAX")
    """The most such groups."""
    barrier_on_all_engines: bool = _aliased(True, _switch, "USE_MULTIPLE_COMMANDLIST_BARRIERS")
    """A barrier covers every engine."""
    barrier_by_signal: bool = _named(True, _switch, _UR + "IN_ORDER_BARRIER_BY_SIGNAL")
    """A barrier on an in-order queue is a wait and a signal."""
    compute_engine: int = _aliased(0, _integer, "USE_COMPUTE_ENGINE")
    """The index of the engine to use. Negative is all."""
    copy_engines: range | None = _aliased(None, _copy_engines, "USE_COPY_ENGINE")
    """0: none. 1: all. Or `low:high`. By default the device decides."""
    copy_engine_in_order: bool = _aliased(True, _switch, "USE_COPY_ENGINE_FOR_IN_ORDER_QUEUE")
    """An in-order queue may use a copy engine."""
    copy_engine_for_d2d: bool = _aliased(False, _switch, "USE_COPY_ENGINE_FOR_D2D_COPY")
    """A copy from device to device memory may use a copy engine."""
    copy_engine_for_fill: bool = _aliased(False, _switch, "USE_COPY_ENGINE_FOR_FILL")
    """A fill may use a copy engine."""
    serialize: int = _named(0, _between(0, 3), _UR + "SERIALIZE", "ZE_SERIALIZE")
    """With the bit 2, every command blocks. The bit 1 has no effect."""
    finish_holds_lock: bool = _aliased(False, _switch, "QUEUE_FINISH_HOLD_LOCK")
    """A finish keeps the queue's lock while it waits."""
    unlock_to_wait: bool = _named(True, _switch, _UR + "QUEUE_SYNCHRONIZE_NON_BLOCKING")
    """Other waits let go of the queue's lock."""
    eager_init: bool = _named(False, _switch, _UR + "EAGER_INIT", "SYCL_EAGER_INIT")
    """Lists are made with the queue."""
    track_indirect_access: bool = _aliased(False, _switch, "TRACK_INDIRECT_ACCESS_MEMORY")
    """It is not modelled: the Python adapters accept only 0."""
    single_thread: bool = _aliased(False, _switch, "SINGLE_THREAD_MODE")
    """The adapter takes no locks."""
    append_command_buffers: bool | None = _named(
        None, _switch, _UR + "CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH"
    )
    """Append a command buffer to the queue's immediate list. Only 2025.1 on PVC does by default."""
    relaxed_limits: bool = _named(False, _switch, _UR + "ENABLE_RELAXED_ALLOCATION_LIMITS")
    """v1's device USM may exceed the largest allocation. Its shared USM, and v2's, always may."""
    force_batched: bool = _named(False, _switch, _UR + "V2_FORCE_BATCHED")
    """Every queue of v2 is batched."""
    no_copy_offload: bool = _named(False, _switch, _UR + "V2_FORCE_DISABLE_COPY_OFFLOAD")
    """v2's lists get no hint to offload copies."""
    no_launch_with_arguments: bool = _named(
        False, _switch, _UR + "V2_DISABLE_ZE_LAUNCH_KERNEL_WITH_ARGS"
    )
    """v2 sets arguments and then launches, even on a driver from 1.14.36035 on."""
    loader_v2: bool | None = _named(None, _switch, "UR_LOADER_USE_LEVEL_ZERO_V2")
    """Choose v2, or with 0 v1. By default it is v2 if any GPU is BMG, LNL or newer, from 2025.3."""
    sycl_v2: bool | None = _named(None, _switch, "SYCL_UR_USE_LEVEL_ZERO_V2")
    """Another name for that choice. It is v2 if either is on."""
    fatal: Unreadable | None = None
    """A value that aborts a preset's release as it loads."""

    @property
    def print_trace(self) -> bool:
        return self.trace_level in (-1, 2)

    @property
    def always_block(self) -> bool:
        return bool(self.serialize & 2)

    @property
    def cleanup_interval(self) -> int:
        """How many finished events v1 may leave on a list before it looks at them."""
        return max(self.event_threshold, self.group_completions * self.group_size * self.max_groups)


@cache
def all_variables() -> list[Variable]:
    """Those that the Python adapters do not heed pass for switches, bar the debug level."""
    heeded = (
        Variable(each.metadata["names"], each.metadata["parse"], each.default, each.name)
        for each in fields(Settings)
        if each.metadata
    )
    unheeded = (Variable(names, _switch) for names in (*_UNHEEDED, (_UR + "LEAKS_DEBUG",)))
    return [*heeded, *unheeded, Variable((_UR + "DEBUG", "ZE_DEBUG"), _integer)]


def variable_names() -> list[tuple[str, ...]]:
    """Return each variable that has an effect, with its aliases."""
    return [variable.names for variable in all_variables() if variable.setting]


def effective_variables() -> list[str]:
    """Return each name that changes what an adapter does, be it a Python one or only Intel's."""
    return [*(name for names in variable_names() for name in names), *NOT_MODELLED]


@cache
def known_variables() -> frozenset[str]:
    return frozenset((*effective_variables(), *_WITHOUT_EFFECT))


def require_known(environment: Mapping[str, str]) -> None:
    for name in environment:
        if name not in known_variables():
            raise InputError.unknown("variable", name, (names[0] for names in variable_names()))


def read_settings(environment: Mapping[str, str]) -> Settings:
    """Read each value as it seems to mean. One that has no clear meaning is an `InputError`."""
    require_known(environment)
    values: dict[str, Any] = {}
    for names, parse, _, setting in all_variables():
        for name in reversed(names):
            if setting and name in environment:
                text = str(environment[name]).strip()
                try:
                    values[setting] = parse(text)
                except ValueError as expected:
                    raise InputError(f"{name} must be {expected}, not {text!r}") from None
                if setting == "track_indirect_access" and values[setting]:
                    raise InputError(f"{name} must be 0, as this feature is not modelled")
    return Settings(**values)


def understood(environment: Mapping[str, str]) -> dict[str, str]:
    """Return those of a binary's variables that a Python adapter accepts."""
    known = {}
    for name in filter(known_variables().__contains__, environment):
        with suppress(InputError):
            read_settings({name: environment[name]})
            known[name] = environment[name]
    return known
