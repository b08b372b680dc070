"""The costs that a fit may move, and what is believed of each before any benchmark is seen."""

from collections.abc import Mapping
from typing import NamedTuple

from attrs import evolve

from l0sim import ZE_FUNCTIONS, Profile

# Standard deviations of a cost's logarithm: a factor of 1.6, and one of 2.7.
_TRACED, _GUESSED = 0.5, 1.0
_APPEND = "zeCommandListAppend"


class Unknown(NamedTuple):
    prior: int
    spread: float = _GUESSED
    followers: tuple[str, ...] = ()
    """Driver calls that no benchmark times alone, and that are assumed to cost the same."""


_AS_A_LAUNCH = (
    "HostFunction",
    "LaunchCooperativeKernel",
    "LaunchKernelWithArguments",
    "LaunchKernelWithParameters",
    "MemoryCopy",
    "MemoryCopyRegion",
    "MemoryFill",
    "MemoryPrefetch",
)

# A call's prior is a traced minimum of it or of its nearest kin, and a copy engine's is half of
# the link's published best. The rest are orders of magnitude.
UNKNOWNS = {
    f"{_APPEND}LaunchKernel": Unknown(1030, _TRACED, tuple(_APPEND + n for n in _AS_A_LAUNCH)),
    "zeCommandListImmediateAppendCommandListsExp": Unknown(1080, _TRACED, (f"{_APPEND}GraphExt",)),
    "zeCommandQueueExecuteCommandLists": Unknown(1080, _TRACED),
    "zeEventCreate": Unknown(224, _TRACED),
    "zexCounterBasedEventCreate2": Unknown(224),
    "append_in_order_ns": Unknown(50),
    "append_signal_ns": Unknown(50),
    "append_wait_ns": Unknown(50),
    "append_shared_ns": Unknown(100),
    "adapter_call_ns": Unknown(50),
    "v1_command_ns": Unknown(100),
    "v1_new_event_ns": Unknown(100),
    "v1_retire_ns": Unknown(100),
    "launch_latency_ns": Unknown(1000),
    "dependency_gap_ns": Unknown(1000),
    "pooled_wait_ns": Unknown(100),
    "dispatch_ns": Unknown(100),
    "compute_switch_ns": Unknown(1000),
    "copy_switch_ns": Unknown(1000),
    "pooled_switch_ns": Unknown(1000),
    "kernel_ns": Unknown(720),
    "memory_latency_ns": Unknown(500),
    "copy_engine_ns": Unknown(1040),
    "copy_signal_ns": Unknown(1000),
    "upload_gb_per_s": Unknown(27),
    "download_gb_per_s": Unknown(27),
    "cache_gb_per_s": Unknown(862),
}
PRIORS = {name: unknown.prior for name, unknown in UNKNOWNS.items()}


def is_call(name: str) -> bool:
    return name in ZE_FUNCTIONS


def values_in(profile: Profile) -> dict[str, int]:
    costs = profile.costs
    return {
        name: costs.of_call(name) if is_call(name) else getattr(costs, name) for name in UNKNOWNS
    }


def with_followers(values: Mapping[str, int]) -> dict[str, int]:
    return {
        each: value for name, value in values.items() for each in (name, *UNKNOWNS[name].followers)
    }


def with_values(profile: Profile, values: Mapping[str, int]) -> Profile:
    changes = with_followers(values)
    calls = {name: changes.pop(name) for name in list(changes) if is_call(name)}
    costs = evolve(profile.costs, call_ns=profile.costs.call_ns | calls, **changes)
    return evolve(profile, costs=costs)
