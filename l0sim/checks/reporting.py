"""Findings about the driver call that the running thread is in."""

from l0sim.core.findings import Findings, Rule, Severity
from l0sim.core.scheduler import Scheduler


class Reporter:
    """Names the driver call at fault, and the program's call that it was made under."""

    def __init__(self, findings: Findings, scheduler: Scheduler, checks: bool = True) -> None:
        self.checks = checks
        """Whether the machine has its checks on."""
        self.findings = findings
        self._scheduler = scheduler

    def __call__(
        self, rule: Rule, problem: str, *details: str, severity: Severity | None = None
    ) -> None:
        """Record a finding whose message is the function's name followed by `problem`."""
        if not self.checks:
            return
        thread = self._scheduler.current
        function = thread.driver_function
        under = f", under {thread.call}," if thread.call else ""
        message = f"{function}{under} {problem}"
        call = self._scheduler.caller()
        self.findings.add(rule, call, message, *details, cause=function, severity=severity)
