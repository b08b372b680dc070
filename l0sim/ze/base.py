"""What every entry point shares: its count, its cost and the checks on its handles."""

from collections import Counter
from collections.abc import Callable, Iterable
from enum import IntEnum, IntFlag
from functools import cache, wraps
from typing import Any, Concatenate, NoReturn, ParamSpec, TypeVar

from l0sim.checks import rules
from l0sim.checks.reporting import Reporter
from l0sim.checks.sharing import SharingCheck
from l0sim.core.errors import InputError
from l0sim.core.findings import Rule
from l0sim.core.scheduler import Scheduler
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.memory import Pointer
from l0sim.device.objects import Context, Graph, Handle, Memory
from l0sim.device.registry import H, Registry
from l0sim.device.topology import Device, build_devices
from l0sim.device.waiting import Waits
from l0sim.profiles.schema import Profile
from l0sim.spec.types import ZeError, ZeResult

ENTRY_POINTS: set[str] = set()


def _require_entry_points(key: str, names: Iterable[str]) -> None:
    if unknown := set(names) - ENTRY_POINTS:
        what = f"function in the device profile's {key}:"
        raise InputError.unknown(what, min(unknown), sorted(ENTRY_POINTS))


@cache
def _all_bits(flags: type[IntFlag]) -> int:
    return sum(flag.value for flag in flags)


class _CallCosts(dict[str, int]):
    """The C driver brings functions of its own, and may be loaded after the machine is made."""

    def __init__(self, cost_of: Callable[[str], int]) -> None:
        self._cost_of = cost_of

    def __missing__(self, function: str) -> int:
        return self.setdefault(function, self._cost_of(function))


class DriverBase:
    """The state under the groups of entry points."""

    def __init__(
        self,
        profile: Profile,
        scheduler: Scheduler,
        executor: Executor,
        waits: Waits,
        registry: Registry,
        report: Reporter,
        hooks: Hooks,
        moves_bytes: bool,
        pedantic: bool = False,
    ) -> None:
        _require_entry_points("costs.call_ns", profile.costs.call_ns)
        _require_entry_points("driver.missing_functions", profile.driver.missing_functions)
        self.calls: Counter[str] = Counter()
        """How often each function was called, by its real name."""
        self.opaque_kernels: dict[str, None] = {}
        """The names of those that were launched with a pointer of which nothing is declared."""
        self._profile = profile
        self._costs = profile.costs
        self._call_ns = _CallCosts(profile.costs.of_call)
        self._missing = frozenset(profile.driver.missing_functions)
        self._scheduler = scheduler
        self._executor = executor
        self._waits = waits
        self._registry = registry
        self._report = report
        self._hooks = hooks
        self._moves_bytes = moves_bytes
        self._sharing = SharingCheck(profile, scheduler, report, pedantic)
        self._devices: list[Device] = build_devices(profile)
        self._allocations: Counter[str] = Counter()
        self._memory: dict[Pointer, Memory] = {}
        self._captures: set[Graph] = set()

    def _create(self, handle: H, context: Context) -> H:
        return self._registry.add(handle, context, self._scheduler.caller())

    def _destroy(self, handle: Handle) -> None:
        self._registry.remove(handle, self._scheduler.caller())

    def _stop_capture(self, graph: Graph) -> None:
        self._captures.remove(graph)
        graph.end()

    def _refuse(
        self, rule: Rule, result: ZeResult, problem: str, *details: str, output: object = None
    ) -> NoReturn:
        """Record a misuse that the driver answers with an error, and raise that error."""
        self._report(rule, problem, *details, f"The call returned {result.name}.")
        raise ZeError(result, f"{self._scheduler.current.driver_function} {problem}", output)

    def _check_flags(self, value: int, defined: type[IntFlag]) -> None:
        """The driver ignores bits that it does not know, so a mix-up of enumerations is silent."""
        if value and (unknown := int(value) & ~_all_bits(defined)):
            known = ", ".join(f"{flag.name} {flag.value:#x}" for flag in defined)
            problem = f"was given {unknown:#x}, which is no {defined.__name__}"
            self._report(rules.FLAGS_UNDEFINED, problem, f"The defined flags are {known}.")

    def _check_member(self, value: int, defined: type[IntEnum]) -> None:
        if value not in list(defined):
            problem = f"was given {value}, which is no {defined.__name__}"
            self._report(rules.FLAGS_UNDEFINED, problem)

    def _require_alive(self, arguments: Iterable[object]) -> None:
        # The real driver would crash. These are the answers of Intel's validation layer.
        for handle in arguments:
            if isinstance(handle, Handle) and handle.destroyed_by is not None:
                self._refuse(
                    rules.HANDLE_STALE,
                    ZeResult.INVALID_NULL_HANDLE,
                    f"was given {handle}, which no longer exists",
                    f"It was destroyed by {handle.destroyed_by.located}.",
                )

    def _require(self, *arguments: object) -> None:
        if None in arguments:
            self._refuse(rules.HANDLE_NULL, ZeResult.INVALID_NULL_HANDLE, "was given a null handle")


D = TypeVar("D", bound=DriverBase)
P = ParamSpec("P")
R = TypeVar("R")


def entry(
    function: str,
) -> Callable[[Callable[Concatenate[D, P], R]], Callable[Concatenate[D, P], R]]:
    """Make a method the Level Zero entry point called `function`."""
    ENTRY_POINTS.add(function)

    def decorate(method: Callable[Concatenate[D, P], R]) -> Callable[Concatenate[D, P], R]:
        # With `self` left among the arguments, passing them on copies nothing.
        @wraps(method)
        def call(*args: Any, **kwargs: Any) -> R:
            self: DriverBase = args[0]
            scheduler, hooks = self._scheduler, self._hooks
            thread = scheduler.current
            thread.driver_function = function
            thread.driver_subject = subject = args[1] if len(args) > 1 else None
            self.calls[function] += 1
            began_ns = scheduler.now_ns
            try:
                scheduler.spend(self._call_ns[function])
                if hooks.calling:
                    for hook in hooks.calling:
                        hook(function, args[1:])
                if function in self._missing:
                    raise ZeError(ZeResult.UNSUPPORTED_FEATURE, f"this driver has no {function}")
                if subject is None and len(args) > 1:
                    self._require(None)
                for handle in (*args, *kwargs.values()) if kwargs else args[1:]:
                    if isinstance(handle, Handle) and handle.destroyed_by is not None:
                        self._require_alive((handle,))
                return method(*args, **kwargs)
            finally:
                if hooks.returned:
                    for observer in hooks.returned:
                        observer(function, began_ns)

        return call

    return decorate
