"""The whole Level Zero API, as one object."""

from l0sim.ze.discovery import DiscoveryCalls
from l0sim.ze.events import EventCalls
from l0sim.ze.graphs import GraphCalls
from l0sim.ze.launches import LaunchCalls
from l0sim.ze.usm import MemoryCalls


class Driver(DiscoveryCalls, EventCalls, MemoryCalls, LaunchCalls, GraphCalls):
    """Level Zero on the simulated device. Get one as `Machine.ze`.

    `zeEventHostReset` is `event_host_reset`, and so on. Outputs are return values, descriptors
    are arguments, and an error result raises `ZeError`. Waits and queries return SUCCESS or
    NOT_READY. A misuse that the real driver lets pass does so here, and draws a finding.
    """
