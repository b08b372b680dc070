"""A regression test: it must draw its error before the fix, and be clean after.

Without the `v1@`, as in "2025.2.2:v1", it runs on Intel's own binaries and not on their models.
"""

import pytest

from adapter import QueueFlag


@pytest.mark.l0sim_regression(
    before="v1@2025.2.2", after="v1@2025.3.0", expect="UR-BLOCKING-RETURNED-EARLY"
)
def test_a_blocking_copy_has_run_when_it_returns(sim):
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    on_device, on_host = sim.usm("device", 64), sim.usm("host", 64)
    sim.ur.enqueue_usm_fill(queue, on_device, b"*", 64)
    sim.ur.enqueue_usm_memcpy(queue, on_host, on_device, 64, blocking=True)
    assert sim.host.read(on_host, 64) == b"*" * 64
