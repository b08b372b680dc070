"""How Intel's releases read each variable: by `atoi`, by `stoi` or by their own `getenv_tobool`.

A reader returns the value as a user would write it for a plain adapter, or None if the release
keeps its default. Where `stoi` would throw, it raises `ValueError`.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from adapter.intel.releases import FIRST_WITH_V2, RELEASES, is_between

Reader = Callable[[str], int | str | None]

_LEADING_NUMBER = re.compile(r"[ \t-\r]*([-+]?)0*([0-9]{1,20})")
_INT, _LONG = 2**31, 2**63


def _leading(text: str) -> int | None:
    found = _LEADING_NUMBER.match(text)
    return int(found[1] + found[2]) if found else None


def _atoi(text: str) -> int:
    number = max(-_LONG, min(_leading(text) or 0, _LONG - 1))
    return (number + _INT) % (2 * _INT) - _INT


def _stoi(text: str) -> int:
    number = _leading(text)
    if number is None or not -_INT <= number < _INT:
        raise ValueError(text)
    return number


def _stoi_if_it_can(text: str) -> int | None:
    try:
        return _stoi(text)
    except ValueError:
        return None


def _tobool(text: str) -> bool:
    return text.lower() in ("y", "yes", "t", "true", "1")


def _nonzero(text: str) -> bool:
    return _atoi(text) != 0


def _positive(text: str) -> bool:
    return _atoi(text) > 0


def _strictly_nonzero(text: str) -> bool:
    return _stoi(text) != 0


def _mode(number: int, lowest: int) -> int:
    return number if lowest <= number <= 2 else 0


def _batch_size(text: str) -> int | str | None:
    if size := _atoi(text):
        return size if size > 0 else None
    numbers = [0]
    for part in text.split(":")[1:6]:
        if (number := _stoi_if_it_can(part)) is None:
            break
        numbers.append(number)
    return ":".join(map(str, numbers))


def _copy_engines(text: str) -> int | str:
    if ":" not in text:
        return _strictly_nonzero(text)
    low, high = map(_stoi, text.split(":", 1))
    if low > high or low < -1:
        return True
    return f"{low}:{high}" if low >= 0 else False


class Reading(NamedTuple):
    read: Reader
    first: str = RELEASES[0]
    last: str = RELEASES[-1]
    adapter: str | None = None
    """The only one that reads it so, if the other does not."""
    at_load: bool = False
    """Whether the library reads it as it loads, where an exception aborts the process."""

    def holds_for(self, release: str, adapter: str | None) -> bool:
        is_its = None in (self.adapter, adapter) or self.adapter == adapter
        return is_its and is_between(release, self.first, self.last)


_SWITCH, _POSITIVE, _NUMBER = Reading(_nonzero), Reading(_positive), Reading(_atoi)
_FATAL_SWITCH = Reading(_strictly_nonzero, at_load=True)
# From 2025.3 the loader opens both libraries, so what stops v1's stops a program on v2 too.
_FATAL_SWITCH_OF_V1 = (
    _FATAL_SWITCH._replace(last="2025.2.2", adapter="v1"),
    _FATAL_SWITCH._replace(first="2025.3.0"),
)
_FIRST_OF_V1_OR_V2 = Reading(_tobool, FIRST_WITH_V2)

_READINGS: dict[str, tuple[Reading, ...]] = {
    "SYCL_UR_TRACE": (
        Reading(_stoi, last="2025.0.5", at_load=True),
        Reading(_stoi_if_it_can, "2025.1.0"),
    ),
    "SYCL_PI_LEVEL_ZERO_FILTER_EVENT_WAIT_LIST": (_FATAL_SWITCH,),
    "SYCL_UR_L0_RESTRICT_USM_RESIDENCY_TO_P2P": (Reading(_tobool, "2026.2.0"),),
    "SYCL_UR_USE_LEVEL_ZERO_V2": (_FIRST_OF_V1_OR_V2,),
    "SYCL_USM_HOSTPTR_IMPORT": (_SWITCH,),
    "UR_LOADER_USE_LEVEL_ZERO_V2": (_FIRST_OF_V1_OR_V2,),
    "BATCH_SIZE": (Reading(_batch_size),),
    "CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH": (Reading(lambda text: _atoi(text) == 1, "2025.1.0"),),
    "COMMANDLISTS_CLEANUP_THRESHOLD": (_NUMBER,),
    "COPY_BATCH_SIZE": (Reading(_batch_size),),
    "DEBUG": (_NUMBER,),
    "DEVICE_SCOPE_EVENTS": (Reading(lambda text: _mode(_stoi(text), 0), at_load=True),),
    "DISABLE_EVENTS_CACHING": (_SWITCH,),
    "DISABLE_USM_ALLOCATOR": (Reading(lambda _: True, adapter="v1"), Reading(_tobool)),
    "EAGER_INIT": (_SWITCH,),
    "ENABLE_RELAXED_ALLOCATION_LIMITS": (Reading(_strictly_nonzero),),
    "ENABLE_SYSMAN_ENV_DEFAULT": (Reading(_nonzero, "2025.0.1"),),
    "ENABLE_ZESINIT_DEFAULT": (Reading(_nonzero, "2025.0.1"),),
    "EXPOSE_CSLICE_IN_AFFINITY_PARTITIONING": (_SWITCH,),
    "IMMEDIATE_COMMANDLISTS_BATCH_EVENT_COMPLETIONS": (Reading(_tobool),),
    "IMMEDIATE_COMMANDLISTS_BATCH_MAX": (Reading(_stoi_if_it_can),),
    "IMMEDIATE_COMMANDLISTS_EVENTS_PER_BATCH": (Reading(_stoi_if_it_can),),
    "IMMEDIATE_COMMANDLISTS_EVENT_CLEANUP_THRESHOLD": (_NUMBER,),
    "INIT_ALL_DRIVERS": (_SWITCH,),
    "IN_ORDER_BARRIER_BY_SIGNAL": (_SWITCH,),
    "LEAKS_DEBUG": (_SWITCH,),
    "MAX_NUMBER_OF_EVENTS_PER_EVENT_POOL": (Reading(lambda text: _atoi(text) % 2**32 or None),),
    "OOQ_INTEGRATED_SIGNAL_EVENT": (_SWITCH,),
    "QUEUE_FINISH_HOLD_LOCK": (Reading(_strictly_nonzero, adapter="v1"), Reading(_nonzero)),
    "QUEUE_SYNCHRONIZE_NON_BLOCKING": (_SWITCH,),
    "REUSE_DISCARDED_EVENTS": (_POSITIVE,),
    "SERIALIZE": (Reading(lambda text: _atoi(text) & 3),),
    "SINGLE_ROOT_DEVICE_BUFFER_MIGRATION": (Reading(_strictly_nonzero, last="2025.1.1"),),
    "SINGLE_THREAD_MODE": (_FATAL_SWITCH,),
    "TRACK_INDIRECT_ACCESS_MEMORY": (_FATAL_SWITCH,),
    "USE_COMPUTE_ENGINE": (_NUMBER,),
    "USE_COPY_ENGINE": (Reading(_copy_engines),),
    "USE_COPY_ENGINE_FOR_D2D_COPY": (_FATAL_SWITCH,),
    "USE_COPY_ENGINE_FOR_FILL": _FATAL_SWITCH_OF_V1,
    "USE_COPY_ENGINE_FOR_IN_ORDER_QUEUE": _FATAL_SWITCH_OF_V1,
    "USE_DRIVER_COUNTER_BASED_EVENTS": (_SWITCH,),
    "USE_DRIVER_INORDER_LISTS": (_SWITCH,),
    "USE_IMMEDIATE_COMMANDLISTS": (Reading(lambda text: _mode(_atoi(text), -1)),),
    "USE_MULTIPLE_COMMANDLIST_BARRIERS": (_POSITIVE,),
    "USE_NATIVE_USM_MEMCPY2D": (_POSITIVE,),
    "USE_QUEUE_V2": (Reading(_strictly_nonzero, last="2025.0.5"),),
    "V2_DISABLE_ZE_LAUNCH_KERNEL_WITH_ARGS": (Reading(_tobool, "2026.0.0"),),
    "V2_FORCE_BATCHED": (Reading(_tobool, "2026.0.0"),),
    "V2_FORCE_DISABLE_COPY_OFFLOAD": (Reading(_tobool, FIRST_WITH_V2),),
}


def readings_of(name: str) -> tuple[Reading, ...]:
    """Return those of a variable, by its first name. The first that holds for a release counts."""
    return _READINGS.get(name.removeprefix("UR_L0_"), ())
