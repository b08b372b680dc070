"""Device ticks as the times that UR reports."""

from adapter.api.types import UrError, UrResult
from adapter.common.device import Device
from l0sim import Driver, Pointer, ZeEvent


def span_ns(driver: Driver, device: Device, event: ZeEvent) -> tuple[int, int]:
    """Return when the event's command started and ended."""
    stamps = driver.event_query_kernel_timestamp(event)
    if stamps is None:
        raise UrError(UrResult.UNKNOWN, "the driver says NOT_READY: the command has not ended")
    start, end = stamps
    if end <= start:
        end += 1 << device.properties.kernel_timestamp_bits
    return start * device.properties.tick_ns, end * device.properties.tick_ns


def recorded_ns(device: Device, ticks: Pointer) -> int:
    """Return what a timestamp recording wrote, which is 0 until it has run."""
    mask = (1 << device.properties.kernel_timestamp_bits) - 1
    return (int.from_bytes(ticks.view(8).tobytes(), "little") & mask) * device.properties.tick_ns
