"""Findings about the driver call that the running thread is in."""

from collections.abc import Iterable
from typing import NoReturn

from l0sim.core.findings import Blame, Evidence, Findings, Rule, Severity
from l0sim.core.scheduler import Scheduler
from l0sim.spec.types import ZeError, ZeResult


class Reporter:
    """Names the driver call at fault, and the program's call that it was made under."""

    def __init__(self, findings: Findings, scheduler: Scheduler, checks: bool) -> None:
        self.checks = checks
        """Whether the machine has its checks on."""
        self.findings = findings
        self._scheduler = scheduler

    @property
    def is_the_programs_own_call(self) -> bool:
        return self._scheduler.current.call is None

    def __call__(
        self,
        rule: Rule,
        problem: str,
        *evidence: Evidence,
        about: Iterable[object] = (),
        severity: Severity | None = None,
        blame: Blame | None = None,
    ) -> None:
        """Record a finding whose message is the function's name followed by `problem`.

        Its objects are the call's first argument and those that it is `about`.
        """
        if not self.checks:
            return
        thread = self._scheduler.current
        function = thread.driver_function
        under = f", under {thread.call}," if thread.call else ""
        self.findings.add(
            rule,
            self._scheduler.caller(),
            f"{function}{under} {problem}",
            *evidence,
            cause=function,
            severity=severity,
            blame=blame,
            objects=(*about, thread.driver_subject),
            within=thread.within,
        )

    def refuse(
        self,
        rule: Rule,
        result: ZeResult,
        problem: str,
        *evidence: Evidence,
        about: Iterable[object] = (),
        output: object = None,
    ) -> NoReturn:
        """Record a misuse that the driver answers with an error, and raise that error."""
        self(rule, problem, *evidence, f"The call returned {result.name}.", about=about)
        raise ZeError(result, f"{self._scheduler.current.driver_function} {problem}", output)
