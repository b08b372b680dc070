"""Which engine a copy or fill runs on, and for how long."""

from l0sim.device.commands import Op
from l0sim.device.memory import Pointer
from l0sim.device.objects import CommandList, Event


def route_transfer(
    op: Op,
    command_list: CommandList,
    signal: Event | None,
    size: int,
    destination: Pointer,
    source: Pointer | None = None,
) -> None:
    """Set the engine and the cost of `op`. It runs at the speed of the slowest link it crosses."""
    device, size = command_list.device, max(size, 0)
    costs = device.profile.costs
    gb_per_s, host_end = costs.device_gb_per_s, None
    for pointer in (destination,) if source is None else (source, destination):
        owner = pointer.allocation.device
        if owner is None:
            gb_per_s, host_end = min(gb_per_s, costs.host_gb_per_s), pointer
        elif owner.card != device.card:
            gb_per_s = min(gb_per_s, costs.peer_gb_per_s)
        elif owner is not device:
            gb_per_s = min(gb_per_s, costs.tile_gb_per_s)
    if command_list.ordinal == 0:
        if not (command_list.offloads_copies and source and host_end and len(device.engines) > 1):
            op.cost_ns = costs.copy_ns + size // gb_per_s
            return
        op.engine = device.engines[1][0]
    op.cost_ns = costs.copy_engine_ns
    if signal is not None and not signal.event_kind.counter_flags:
        op.cost_ns += costs.copy_signal_ns
    if host_end is not None:
        # One engine cannot fill the link. The driver spreads a large copy over several.
        alone = min(size, device.profile.driver.split_copy_bytes)
        own_gb_per_s = costs.download_gb_per_s if host_end is destination else costs.upload_gb_per_s
        op.cost_ns += alone // min(gb_per_s, own_gb_per_s)
        size -= alone
    op.cost_ns += size // gb_per_s
