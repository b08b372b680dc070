"""Explains a hang: who waits for what, and why it can never come."""

from l0sim.checks import rules
from l0sim.core.calls import Call
from l0sim.core.findings import Evidence, Finding, Findings, Rule, Side
from l0sim.core.locks import Lock
from l0sim.core.scheduler import Scheduler, Thread
from l0sim.device.commands import Command, Flag, Op
from l0sim.device.engines import Stall
from l0sim.device.objects import CommandList, Fence, Handle
from l0sim.device.registry import Registry

_MAX_LINKS = 24


class HangCheck:
    def __init__(self, scheduler: Scheduler, registry: Registry, findings: Findings) -> None:
        self._scheduler = scheduler
        self._registry = registry
        self._findings = findings

    def report_deadlock(self) -> None:
        """Report each chain of waits once, from the thread at its start."""
        threads = self._scheduler.threads
        explained: dict[object, Finding] = {}
        # A thread that only joins another is the least telling place to start.
        for thread in sorted(threads, key=lambda thread: isinstance(thread.waiting_for, Thread)):
            awaited = thread.waiting_for
            ahead = awaited.holder if isinstance(awaited, Lock) else awaited
            if thread in explained:
                continue
            assert thread.blocked_in is not None
            if not (isinstance(ahead, Thread) and ahead in explained):
                self._report(thread.blocked_in, "can never return", thread, explained)
                continue
            finding = explained[thread] = explained[ahead]
            # It may be the thread that was meant to end the wait.
            if isinstance(awaited, Lock) and len(finding.evidence) <= _MAX_LINKS:
                side = self._follow_thread(thread)[0]
                assert isinstance(side, Side)
                stuck = f"Meanwhile, {side} {ahead} holds that."
                finding.evidence += (side._replace(sentence=stuck),)

    def report_endless_polling(self, flag: Flag, polls: int) -> None:
        finding = self._report(self._scheduler.caller(), "is polled without end", flag, {})
        finding.evidence += (f"The run was ended after {polls:,} polls in which nothing changed.",)

    def _report(
        self, call: Call, problem: str, start: object, explained: dict[object, Finding]
    ) -> Finding:
        lines: list[Evidence] = []
        chain: dict[object, None] = {}
        link: object = start
        while not isinstance(link, Rule) and link not in chain:
            chain[link] = None
            line, link = self._follow(link)
            lines.append(line)
        if isinstance(link, Rule):
            rule = link
        else:
            rule = rules.HOST_DEADLOCK if isinstance(link, Thread | Lock) else rules.EVENT_CYCLE
            lines.append("That closes a cycle.")
        if len(lines) > _MAX_LINKS:
            half = _MAX_LINKS // 2
            lines[half:-half] = [f"({len(lines) - _MAX_LINKS:,} more links)"]
        owners = (each.owner if isinstance(each, Flag) else each for each in chain)
        finding = self._findings.add(
            rule,
            call,
            f"{call} {problem}",
            *lines,
            blame="unknown" if rule is rules.ENGINE_STALLED else None,
            objects=[each for each in owners if isinstance(each, Handle | Lock)][:_MAX_LINKS],
            within=start.within if isinstance(start, Thread) else None,
        )
        explained.update(dict.fromkeys(chain, finding))
        return finding

    def _follow(self, link: object) -> tuple[Evidence, object]:
        """Return a sentence on `link`, and the next link or the rule that ends the chain."""
        if isinstance(link, Thread):
            return self._follow_thread(link)
        if isinstance(link, Lock):
            return f"{link} is held by {link.holder}.", link.holder
        if isinstance(link, Flag):
            return self._follow_flag(link)
        assert isinstance(link, Command)
        # Nothing runs when a hang is reported, so each stream with work is stalled at its head.
        head = link.stream.queued[0]
        if head is not link:
            return Side("ahead", head.op.call, f"It is queued behind {head.op}, from"), head
        flag = link.stream.stalled_on
        assert flag is not None
        return f"That {link.op.kind} waits for {flag.owner}.", flag

    def _follow_thread(self, thread: Thread) -> tuple[Evidence, object]:
        if thread.finished:
            return f"{thread} has ended without releasing it.", rules.HOST_DEADLOCK
        awaited, call = thread.waiting_for, thread.blocked_in
        assert call is not None
        if isinstance(awaited, Flag):
            what = f"in {thread.driver_function} for {awaited.owner}"
        else:
            what = f"for {awaited}"
        under = call.located if thread.call else call.location
        return Side("waiting", call, sentence=f"{thread} waits {what} ({under})."), awaited

    def _follow_flag(self, flag: Flag) -> tuple[Evidence, object]:
        if isinstance(flag.owner, Stall):
            return f"It is stalled for ever by the fault {flag.owner.fault}.", rules.ENGINE_STALLED
        if setter := next(iter(flag.setters), None):
            if isinstance(flag.owner, Op):
                lead = f"That {setter.op.kind} comes from"
            else:
                lead = f"{flag.owner} is signalled by {setter.op}, from"
            return Side("signaller", setter.op.call, lead), setter
        if isinstance(flag.owner, Fence):
            return f"{flag.owner} is not submitted.", rules.FENCE_UNSUBMITTED
        if op := self._unsubmitted_signaller(flag):
            line = f"{flag.owner} is signalled by {op.call.located}. {op.why_unordered()}"
            return Side("signaller", op.call, sentence=line), rules.LIST_NEVER_SUBMITTED
        never = f"{flag.owner} is never signalled: no command has been told to"
        if flag.cleared_by is None:
            return f"{never}.", rules.EVENT_NEVER_SIGNALLED
        line = f"{never} since {flag.cleared_by.located} reset it."
        return Side("reset", flag.cleared_by, sentence=line), rules.EVENT_NEVER_SIGNALLED

    def _unsubmitted_signaller(self, flag: Flag) -> Op | None:
        for command_list in self._registry.live[CommandList.kind]:
            assert isinstance(command_list, CommandList)
            for op in command_list.ops:
                if op.signal is flag and op.latest is None:
                    return op
        return None
