"""The benchmarks' kernels. Each takes the time that its threads and its use of memory imply."""

import math

from l0sim import KernelCode, Profile

SINE_FLOATS = 65_536
SINE_BYTES = 4 * SINE_FLOATS
_SHORTEST_LOOP = 5


def empty(profile: Profile, groups: int, group_size: int) -> KernelCode:
    threads = groups * math.ceil(group_size / profile.launch.simd_width)
    return KernelCode("empty", duration_ns=_duration_ns(profile, threads))


def countdown(profile: Profile, turns: int) -> KernelCode:
    """A loop on a volatile counter, which goes to memory at each turn. A short one is skipped."""
    trips = turns if turns >= _SHORTEST_LOOP else 0
    return KernelCode("countdown", duration_ns=_duration_ns(profile, 1, trips))


def fill(profile: Profile, size: int) -> KernelCode:
    """Each item writes one word of argument 0."""
    return KernelCode("fill", duration_ns=_streaming_ns(profile, size // 4, size), writes=(0,))


def sine(profile: Profile) -> KernelCode:
    """Each item reads a float of argument 1 and writes one of argument 0. Arithmetic is free."""
    duration_ns = _streaming_ns(profile, SINE_FLOATS, 2 * SINE_BYTES)
    return KernelCode("sine", duration_ns=duration_ns, reads=(1,), writes=(0,))


def _streaming_ns(profile: Profile, items: int, size: int) -> int:
    threads = math.ceil(items / profile.launch.simd_width)
    return _duration_ns(profile, threads, 1) + size // profile.costs.cache_gb_per_s


def _duration_ns(profile: Profile, threads: int, trips: int = 0) -> int:
    costs, room = profile.costs, profile.launch.cooperative_threads
    further_waves = (threads - 1) // room if room else 0
    return costs.kernel_ns + further_waves * costs.wave_ns + trips * costs.memory_latency_ns
