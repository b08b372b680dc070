"""Signals and resets that follow earlier work only because of how the driver writes them."""

from collections import OrderedDict, defaultdict

from l0sim.checks import rules
from l0sim.checks.reporting import Reporter
from l0sim.device.commands import Op
from l0sim.device.hooks import Hooks
from l0sim.device.objects import Handle


class OpenOrderCheck:
    """For a pedantic machine only."""

    def __init__(self, hooks: Hooks, report: Reporter) -> None:
        self._loose: defaultdict[object, OrderedDict[object, Op]] = defaultdict(OrderedDict)
        """Each list's work that it has not waited for, by the flag that tells of its end."""
        self._report = report
        hooks.appended.append(self._appended)
        hooks.resetting.append(self._forget)
        hooks.destroying.append(self._forget)

    def _forget(self, handle: Handle) -> None:
        self._loose.pop(handle, None)

    def _appended(self, op: Op) -> None:
        if op.home is None or op.home.in_order:
            return
        loose = self._loose[op.home]
        for flag in op.waits:
            loose.pop(flag, None)
        while loose and next(iter(loose.values())).ordered_before_host:
            loose.popitem(last=False)
        if op.after_all:
            if loose and op.kind in ("signal", "reset"):
                work = next(iter(loose.values()))
                problem = f"follows {work} only as the driver puts a barrier before this {op.kind}"
                self._report(rules.SIGNAL_ORDER, problem, work.origin)
            loose.clear()
        elif op.is_work:
            loose[op.signal or op] = op
