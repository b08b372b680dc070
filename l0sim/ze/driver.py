"""The whole Level Zero API, as one object."""

from collections import Counter
from collections.abc import Iterable

from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.open_order import OpenOrderCheck
from l0sim.checks.reporting import Reporter
from l0sim.checks.sharing import SharingCheck
from l0sim.compiled.launcher import Launcher
from l0sim.core.errors import InputError
from l0sim.core.scheduler import Scheduler
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.registry import Registry
from l0sim.device.topology import build_devices
from l0sim.device.waiting import Waits
from l0sim.profiles.schema import Profile
from l0sim.spec.interface import FUNCTIONS
from l0sim.ze.appender import Appender
from l0sim.ze.capture import Captures
from l0sim.ze.entry import Entrance
from l0sim.ze.methods import DriverMethods
from l0sim.ze.parts.barriers import Barriers
from l0sim.ze.parts.discovery import Discovery
from l0sim.ze.parts.events import Events
from l0sim.ze.parts.graphs import Graphs
from l0sim.ze.parts.kernels import Kernels
from l0sim.ze.parts.launches import Launches
from l0sim.ze.parts.lists import Lists
from l0sim.ze.parts.mutable_lists import MutableLists
from l0sim.ze.parts.queues import Queues
from l0sim.ze.parts.transfers import Transfers
from l0sim.ze.parts.usm import Usm
from l0sim.ze.submitter import Submitter


class Driver(DriverMethods):
    """Level Zero on the simulated device. Get one as `Machine.ze`.

    `zeEventHostReset` is `event_host_reset`, and so on. Outputs are return values, descriptors
    are arguments, and an error result raises `ZeError`. Waits and queries return SUCCESS or
    NOT_READY. A misuse that the real driver lets pass does so here, and draws a finding.
    """

    def __init__(
        self,
        profile: Profile,
        scheduler: Scheduler,
        executor: Executor,
        waits: Waits,
        registry: Registry,
        report: Reporter,
        hooks: Hooks,
        launcher: Launcher,
        moves_bytes: bool,
        pedantic: bool,
    ) -> None:
        _require_functions("costs.call_ns", profile.costs.call_ns)
        _require_functions("driver.missing_functions", profile.driver.missing_functions)
        self.devices = devices = build_devices(profile)
        self.clock = executor.clock
        """What the devices' timers read, which may be ahead of the host's clock."""
        check = ArgumentCheck(report)
        sharing = SharingCheck(profile, scheduler, report, pedantic)
        if pedantic:
            OpenOrderCheck(hooks, report)
        captures = Captures(scheduler, hooks, report)
        submitter = Submitter(scheduler, executor, hooks, sharing, check, report)
        appender = Appender(
            profile.costs, scheduler, executor, waits, hooks, captures, sharing, check, report
        )
        kernels = Kernels(registry, launcher, check)
        launches = Launches(launcher, executor, kernels, appender, check, report, moves_bytes)
        follows_costs = scheduler.schedule.follows_costs
        parts = (
            Discovery(profile, devices, registry, check),
            Events(scheduler, executor, waits, registry, hooks, sharing, check, report),
            Queues(scheduler, executor, waits, registry, hooks, submitter, report),
            Lists(waits, registry, hooks, submitter, appender, captures, sharing, check, report),
            Barriers(
                profile.costs.host_wake_ns, scheduler, executor.clock, appender, check, report
            ),
            Usm(devices, waits, executor.order, registry, hooks, launcher, check, report),
            Transfers(waits, appender, captures, check, report, moves_bytes, follows_costs),
            kernels,
            launches,
            MutableLists(scheduler, kernels, launches, appender, check, report),
            Graphs(scheduler, executor, registry, hooks, appender, captures, check, report),
        )
        self.calls: Counter[str] = Counter()
        """How often each function was called, by its real name."""
        self.opaque_kernels = launches.opaque_kernels
        by_type = {type(part): part for part in parts}
        self.entrance = Entrance(by_type, self.calls, scheduler, hooks, check, profile)


def _require_functions(key: str, names: Iterable[str]) -> None:
    if unknown := set(names).difference(FUNCTIONS):
        what = f"function in the device profile's {key}:"
        raise InputError.unknown(what, min(unknown), sorted(FUNCTIONS))
