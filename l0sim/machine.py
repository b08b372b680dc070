"""One simulated computer: a host, its devices, their driver and the rule checks."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from l0sim.checks.arbiter import Arbiter
from l0sim.checks.blocks.check import BlockCheck
from l0sim.checks.growth import GrowthCheck, Holdings
from l0sim.checks.hangs import HangCheck
from l0sim.checks.leaks import report_leaks
from l0sim.checks.lifetime import LifetimeCheck
from l0sim.checks.races import RaceCheck
from l0sim.checks.reporting import Reporter
from l0sim.compiled.launcher import KERNEL_TIMEOUT_S, Launcher
from l0sim.compiled.programs import CompiledModule
from l0sim.core.calls import Call
from l0sim.core.findings import Findings
from l0sim.core.schedule import parse_schedule
from l0sim.core.scheduler import Scheduler
from l0sim.core.sight import Sight, Watch
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.registry import Registry
from l0sim.device.topology import Device, by_family
from l0sim.device.waiting import Waits
from l0sim.faults import Faults
from l0sim.host import Host
from l0sim.profiles.loading import DEFAULT_DEVICE, load_profile
from l0sim.profiles.schema import Profile
from l0sim.ze.driver import Driver


class Machine:
    """A machine at time zero. The code that makes it is its main thread.

    `device` is a profile, or what `load_profile` takes. `schedule` is a value of `--schedule`, such
    as `lazy`. Without `moves_bytes`, commands keep their ranges and ordering but touch no
    memory, so sizes cost nothing. `faults` are values of `--fault`. A `pedantic` machine also
    warns of what the specification forbids and the driver makes safe. Without `checks`, the run
    is the same but faster, and only a hang or a crash is a finding. Without `kernels`, those in
    SPIR-V only take time. One that runs for `kernel_timeout_s` of real time is a finding.
    `skipped_checks` are the kinds of access that it does not watch.
    """

    def __init__(
        self,
        device: str | Path | Profile = DEFAULT_DEVICE,
        schedule: str = "timed",
        *,
        moves_bytes: bool = True,
        faults: Iterable[str] = (),
        pedantic: bool = False,
        checks: bool = True,
        kernels: bool = True,
        kernel_timeout_s: float = KERNEL_TIMEOUT_S,
        skipped_checks: Collection[Watch] = (),
    ) -> None:
        self.profile = device if isinstance(device, Profile) else load_profile(device)
        """Its `Profile`: with different cards, the first one's."""
        self.moves_bytes = moves_bytes
        self.checks = checks
        self.sight = Sight(set(Watch).difference(skipped_checks) if checks else ())
        costs = self.profile.costs
        self.scheduler = scheduler = Scheduler(parse_schedule(schedule))
        self.hooks = hooks = Hooks()
        self.findings = Findings(lambda: scheduler.now_ns)
        """It yields each `Finding` so far."""
        self.report = report = Reporter(self.findings, scheduler, checks)
        self.registry = registry = Registry(scheduler, hooks)
        executor = Executor(scheduler, hooks, checks)
        waits = Waits(scheduler, executor, hooks, costs.host_wake_ns)
        self.host = Host(scheduler, executor, hooks, report, costs)
        """Its `Host`."""
        why_off = None if kernels and moves_bytes else "kernels are switched off"
        self.launcher = Launcher(
            scheduler,
            executor,
            registry,
            hooks,
            self.findings,
            why_off,
            kernel_timeout_s,
            self.sight,
        )
        parts = scheduler, executor, waits, registry, report, hooks, self.launcher
        self.ze = Driver(self.profile, *parts, moves_bytes, pedantic)
        """Its `Driver`."""
        specs = (faults,) if isinstance(faults, str) else faults
        self.faults = Faults(specs, self.ze.calls, scheduler, executor, registry, hooks)
        """Its `Faults`."""

        self.arbiter = Arbiter(executor.order, self.sight)
        self.blocks = BlockCheck(
            hooks,
            scheduler,
            self.arbiter,
            self.findings,
            self.sight,
            CompiledModule,
            lambda: self.launcher.skipped,
        )
        self.ran_to_its_end = False
        self._growth: GrowthCheck | None = None
        self._races: RaceCheck | None = None
        if checks:
            LifetimeCheck(
                hooks, registry, report, lambda: self.faults.device_lost, self.blocks.will_judge
            )
            self._races = RaceCheck(hooks, self.arbiter, self.findings)
            self._growth = GrowthCheck(hooks, scheduler, registry, executor.order, self.findings)
        hangs = HangCheck(scheduler, registry, self.findings)
        scheduler.on_deadlock = hangs.report_deadlock
        waits.on_endless_polling = hangs.report_endless_polling
        self.note_futile_poll = waits.note_futile_poll
        """For a layer that answers a poll itself. It gives what reports the loop, if endless."""

    @property
    def peak_live(self) -> dict[str, int]:
        """The most driver objects of each kind that were alive at once."""
        return dict(sorted(self.registry.peak.items()))

    @property
    def devices_by_driver(self) -> list[list[Device]]:
        """The root devices, as a real driver groups and orders them in its handles."""
        return by_family(self.ze.devices)

    @property
    def holdings(self) -> Holdings | None:
        """What the program holds of a layer above the driver, if there is one."""
        return self._growth.holdings if self._growth else None

    def judge_growth_against(self, holdings: Holdings) -> None:
        """Tell the growth check what the program holds of a layer above the driver."""
        if self._growth:
            self._growth.judge_against(holdings)

    def doubt_races(self, doubt: Callable[[Call, Call], str | None]) -> None:
        """Make a race a warning where `doubt` says why its two calls may yet be ordered."""
        if self._races:
            self._races.doubt = doubt

    def join_threads(self) -> None:
        """Wait for every other thread to end. Raises `Hang` if one never can."""
        while len(self.scheduler.threads) > 1:
            self.host.join(self.scheduler.threads[1])

    def finish(
        self, kept_contexts: Collection[Call] = (), judges: Callable[[Call], bool] = lambda _: True
    ) -> None:
        """End a program that ran to its end: join its threads, and report what it leaked."""
        # A layer above the driver passes the calls that made the contexts that it has reported
        # itself. What lives in those is not reported again, nor what a call made that `judges`
        # turns down.
        self.join_threads()
        self.ran_to_its_end = True
        if self.checks:
            report_leaks(self.registry, self.findings, kept_contexts, judges)
        self.scheduler.stop()
