"""Reads what a blocking copy wrote."""

from adapter import QueueFlag


def scenario(sim):
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    on_device, on_host = sim.usm("device", 4096), sim.usm("host", 4096)
    sim.ur.enqueue_usm_fill(queue, on_device, b"\x2a", 4096)
    sim.ur.enqueue_usm_memcpy(queue, on_host, on_device, 4096, blocking=True)
    sim.expect(sim.host.read(on_host, 4096), b"\x2a" * 4096, "the copied bytes")
