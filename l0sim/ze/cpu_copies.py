"""The small copies that an immediate list leaves to the CPU, inside the append.

The conditions are those of `preferCopyThroughLockedPtr`, in the driver's cmdlist_hw_immediate.inl.
"""

from collections.abc import Sequence

from l0sim.device.commands import Stream
from l0sim.device.memory import MemoryType, Pointer
from l0sim.device.objects import CommandList, Event
from l0sim.device.topology import Device

_STRIPE_BYTES = 64 * 1024


def host_memory_of(
    device: Device, destination: Pointer, source: Pointer, size: int
) -> MemoryType | None:
    """Return the type of its end on the host, if the copy is one that the CPU could do."""
    to_device = destination.allocation.type is MemoryType.DEVICE
    on_device, on_host = (destination, source) if to_device else (source, destination)
    driver, host_type = device.profile.driver, on_host.allocation.type
    if host_type is MemoryType.UNKNOWN:
        limits = driver.cpu_copy_from_device_bytes, driver.cpu_copy_to_device_bytes
    elif host_type is MemoryType.HOST and not on_host.allocation.original:
        limits = driver.cpu_copy_usm_from_device_bytes, driver.cpu_copy_usm_to_device_bytes
    else:
        return None
    return host_type if 0 < size <= limits[to_device] and _can_map(device, on_device) else None


def _can_map(device: Device, pointer: Pointer) -> bool:
    """The memory must be the process's own, on one tile of the list's card."""
    allocation = pointer.allocation
    owner = allocation.device
    if allocation.type is not MemoryType.DEVICE or owner is None or allocation.original:
        return False
    is_striped = 0 < len(owner.sub_devices) * _STRIPE_BYTES <= allocation.size
    return owner.card == device.card and not is_striped


def has_nothing_to_wait_for(
    command_list: CommandList, stream: Stream, wait: Sequence[Event]
) -> bool:
    """Whether the CPU may copy host USM now. On an in-order list it first waits for the list.

    The driver would also do so behind a command that still waits for an event. Here such a copy
    goes to the engine, where it is on a device that has no such path.
    """
    if command_list.has_dependencies or not all(map(_is_known_complete, wait)):
        return False
    if command_list.in_order:
        return stream.last_waiter is None or stream.last_waiter.started
    return not (stream.queued or stream.holding)


def note_barrier(command_list: CommandList, signal: Event | None, wait: Sequence[Event]) -> None:
    """An in-order list drops a barrier that has nothing to do. Any other is a dependency."""
    is_dropped = (
        command_list.in_order
        and all(event.signalled_in is command_list for event in wait)
        and (signal is None or (signal.event_kind.counter_flags and not signal.takes_timestamps))
    )
    command_list.has_dependencies |= not is_dropped


def note_wait(command_list: CommandList, events: Sequence[Event]) -> None:
    """A wait is dropped only where caches need no flush, which is where events become counters."""
    may_drop = command_list.device.profile.driver.implicit_counter_events
    if events and not (may_drop and all(map(_is_known_complete, events))):
        command_list.has_dependencies = True


def _is_known_complete(event: Event) -> bool:
    flag = event.flag
    by_the_cpu = flag.source is not None and flag.source.op.on_cpu
    return flag.is_set and (event.seen_by_host or by_the_cpu) and not event.reset_on_device
