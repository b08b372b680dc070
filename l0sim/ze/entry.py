"""The way of every driver call: its count and cost, the checks on its handles, then its part."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from l0sim.checks.arguments import ArgumentCheck
from l0sim.core.declarations import Declared
from l0sim.core.scheduler import Scheduler
from l0sim.device.executor import loss_of
from l0sim.device.hooks import Hooks
from l0sim.device.objects import Handle
from l0sim.profiles.schema import Profile
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.declaration import Needs, ZeFunction


class Entrance(NamedTuple):
    """What the entry points of one driver share."""

    parts: Mapping[type, Any]
    calls: Counter[str]
    scheduler: Scheduler
    hooks: Hooks
    arguments: ArgumentCheck
    profile: Profile


def entry_point(function: Declared[ZeFunction]) -> Callable[..., Any]:
    """Return the function as a method of whatever has an `entrance`."""
    name, part, method = function.declaration.name, function.part, function.method
    needs_the_device = Needs.DEVICE in function.declaration.needs

    def enter(owner: Any, /, *args: Any, **kwargs: Any) -> Any:
        entrance: Entrance = owner.entrance
        parts, calls, scheduler, hooks, arguments, profile = entrance
        thread = scheduler.current
        thread.driver_function = name
        thread.driver_subject = subject = args[0] if args else None
        calls[name] += 1
        began_ns = scheduler.now_ns
        cost_ns = profile.costs.call_ns.get(name, profile.costs.default_call_ns)
        try:
            # The quiet case of `spend` is inlined, as it is for locks.
            if began_ns + cost_ns < scheduler.quiet_until_ns:
                scheduler.now_ns += cost_ns
            else:
                scheduler.spend(cost_ns)
            for hook in hooks.calling:
                hook(name, args)
            if thread.tenant.lost_to and needs_the_device:
                raise loss_of(thread.tenant)
            if name in profile.driver.missing_functions:
                raise ZeError(ZeResult.UNSUPPORTED_FEATURE, f"this driver has no {name}")
            if subject is None and args:
                arguments.not_null(subject)
            for handle in (*args, *kwargs.values()) if kwargs else args:
                if isinstance(handle, Handle) and handle.destroyed_by is not None:
                    arguments.alive((handle,))
            return method(parts[part], *args, **kwargs)
        finally:
            for observer in hooks.returned:
                observer(name, began_ns)

    return enter
