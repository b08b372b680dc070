"""Runs commands: decides when each may start, ends it on schedule and passes the signal on."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from l0sim.core.scheduler import Scheduler, Tenant
from l0sim.device.clock import DeviceClock
from l0sim.device.commands import Command, Flag, Op, Stream
from l0sim.device.deferral import Deferred
from l0sim.device.hooks import Hooks
from l0sim.device.memory import Access
from l0sim.device.ordering import Order
from l0sim.device.placing import Placer
from l0sim.spec.types import ZeError, ZeResult


def loss_of(tenant: Tenant) -> ZeError:
    return ZeError(ZeResult.DEVICE_LOST, f"the device was lost to {tenant.lost_to}")


class Executor:
    """All the engines of a machine. It uses callbacks, as a SimPy process per command is slow."""

    def __init__(self, scheduler: Scheduler, hooks: Hooks, checks: bool) -> None:
        self.running = 0
        """How many commands have started and not ended."""
        self.changes = 0
        """Counts up whenever something happens that may end a wait."""
        self.work_submitted = 0
        """How many copies, fills and kernels the engines were given."""
        self.order = Order()
        self.clock = DeviceClock(scheduler)
        self.deferred = Deferred(scheduler, self._end)
        self.hold: Callable[[Command], Flag | None] | None = None
        """Asked about each ready command. It may name a flag that the command must wait for."""
        self._scheduler = scheduler
        self._schedule = scheduler.schedule
        self._hooks = hooks
        self._checks = checks
        self._placer = Placer(self.order, hooks, checks)
        self._serial = 0
        # A work list rather than recursion: one signal may release any number of commands.
        self._to_advance: deque[Stream] = deque()
        self._advancing = False
        if not self._schedule.follows_costs:
            scheduler.on_idle = self.deferred.end_for_idle_host

    def submit(self, stream: Stream, op: Op) -> Command:
        """Queue one execution of `op`, and start it if it is ready."""
        if stream.tenant.lost_to:
            raise loss_of(stream.tenant)
        command = op.latest = self._placer.link(stream, op, self._scheduler.now_ns)
        if op.is_work and not op.on_host:
            self.work_submitted += 1
        for flag in op.waits:
            stream.last_waiter = command
            flag.awaited = True
            flag.users.add(command.entry or command)
        listed_in = command.listed_in
        listed_in.append(stream.tail)
        if op.resets is not None:
            listed_in.append(op.resets.users)
            op.resets.pending_resets += 1
        if op.signal is not None:
            listed_in.append(op.signal.users)
            op.signal.setters[command] = None
        for access in op.accesses:
            listed_in.append(access.pointer.allocation.users)
        for users in listed_in:
            users[command] = None
        self.changes += 1
        stream.submitted += 1
        stream.queued.append(command)
        for hook in self._hooks.submitted:
            hook(command)
        self._advance(stream)
        return command

    def touch(self, command: Command, accesses: Sequence[Access]) -> None:
        """Take accesses of a command whose `late_effect` is running."""
        for access in accesses:
            access.pointer.allocation.users.add(command)
        for hook in self._hooks.accessed:
            hook(command, accesses)

    def set_flag(self, flag: Flag, source: Command | None) -> None:
        self.changes += 1
        flag.is_set = True
        flag.source = source
        flag.set_at = self.order.step
        flag.failed_polls = 0
        waiters, flag.waiters = flag.waiters, []
        for waiter in waiters:
            waiter()

    def lose(self, tenant: Tenant, cause: str, streams: Iterable[Stream]) -> None:
        """Drop all of its work. None of that needs anything any more, so it counts as seen."""
        tenant.lost_to = cause
        for command in [*self.deferred.commands]:
            if command.stream.tenant is tenant:
                del self.deferred.commands[command]
                self.running -= 1
        for stream in streams:
            if stream.tenant is tenant:
                stream.queued.clear()
                for command in [*stream.tail]:
                    self.order.see(command)
        self.order.on_unasked_wait()
        for thread in self._scheduler.threads:
            if thread.tenant is tenant and isinstance(thread.waiting_for, Flag):
                self._scheduler.wake(thread)

    def _advance(self, stream: Stream) -> None:
        pending = self._to_advance
        pending.append(stream)
        if self._advancing:
            return
        self._advancing = True
        try:
            while pending:
                stream = pending.popleft()
                while stream.queued and not (stream.stalled_on or stream.holding):
                    command = stream.queued[0]
                    if command.op.after_all and stream.running:
                        break
                    if (command.op.waits or self.hold) and self._stalls(stream, command):
                        break
                    self._start(stream, stream.queued.popleft())
        finally:
            self._advancing = False

    def _stalls(self, stream: Stream, command: Command) -> bool:
        """Pass the waits of the stream's next command, and stall the stream at one that is open."""
        waits = command.op.waits
        while command.waits_passed < len(waits):
            flag = waits[command.waits_passed]
            if not flag.is_set:
                stream.stalled_on = flag
                flag.waiters.append(partial(self._unstall, command, flag))
                return True
            self._pass_wait(command, flag)
        if self.hold is not None and (stall := self.hold(command)):
            stream.stalled_on = stall
            stall.waiters.append(partial(self._resume, stream))
            return True
        return False

    def _pass_wait(self, command: Command, flag: Flag) -> None:
        """If the flag is set again with no reset, the command follows whichever signal it met."""
        command.waits_passed += 1
        node, source = command.entry or command, flag.source
        if source is None:
            if not node.rank:
                node.epoch = max(node.epoch, flag.set_at)
        elif source.seen_at > node.epoch:
            node.after.append(source)

    def _unstall(self, command: Command, flag: Flag) -> None:
        self._pass_wait(command, flag)
        self._resume(command.stream)

    def _resume(self, stream: Stream) -> None:
        stream.stalled_on = None
        self._advance(stream)

    def _start(self, stream: Stream, command: Command) -> None:
        op, costs, now_ns = command.op, stream.device.profile.costs, self._scheduler.now_ns
        if self._checks and not command.rank:
            self._placer.starting(command)
        command.started = True
        if op.is_stamped:
            command.least_stamp_ns = self.clock.floor_ns
        self.running += 1
        stream.running[command] = None
        on_engine = op.is_work and not op.on_host
        if not on_engine:
            stream.holding = command
        if command.entry is not None:
            self._serial = command.entry.serial = self._serial + 1
        schedule, run_ns, start_ns = self._schedule, op.cost_ns, now_ns
        if not schedule.follows_costs:
            chosen_ns = schedule.run_ns(run_ns, stream)
            if chosen_ns is None:
                self.deferred.commands[command] = None
                return
            run_ns, start_ns = chosen_ns, now_ns + schedule.start_delay_ns()
        # Plain comparisons, as `max` is slow enough to show here.
        if start_ns < stream.last_start_ns and not op.on_cpu:
            start_ns = stream.last_start_ns
        if schedule.follows_costs and not op.on_cpu:
            if start_ns < (launched_ns := command.submitted_ns + costs.launch_latency_ns):
                start_ns = launched_ns
            if on_engine:
                if not op.skips_gap:
                    gap_ns = costs.dependency_gap_ns + op.waits_on_pool * costs.pooled_wait_ns
                    if start_ns < now_ns + gap_ns:
                        start_ns = now_ns + gap_ns
                engine = op.engine or stream.engine
                start_ns = engine.reserve(command, stream, op.waits_on_pool, start_ns, run_ns)
        command.start_ns = start_ns
        if start_ns > stream.last_start_ns:
            stream.last_start_ns = start_ns
        if start_ns + run_ns == now_ns:
            self._end(command)
        else:
            self._scheduler.at(start_ns + run_ns, partial(self._end, command))

    def _end(self, command: Command) -> None:
        op, stream = command.op, command.stream
        if stream.tenant.lost_to:
            self.running -= 1
            return
        if op.late_effect and self._checks:
            self._placer.place_postponed(command)
        self._serial = command.serial = self._serial + 1
        for hook in self._hooks.ending:
            hook(command)
        if op.resets is not None or (op.signal is not None and op.signal.is_set):
            for hook in self._hooks.overwriting:
                hook(command)
        try:
            if op.effect is not None:
                op.effect()
            elif op.late_effect is not None:
                op.late_effect(command)
        except Exception as error:
            # That was the user's code, and its command can now never end.
            self._scheduler.fail(error)
        self.running -= 1
        if stream.tenant.lost_to:
            return
        if op.home is not None and op.home.stream is not None:
            op.retire()
        command.ended = True
        self.changes += 1
        del stream.running[command]
        if stream.holding is command:
            stream.holding = None
        if op.resets is not None:
            op.resets.is_set = False
            op.resets.timer = None
            op.resets.pending_resets -= 1
            op.resets.cleared_by = op.call
        if op.signal is not None:
            del op.signal.setters[command]
            if op.is_stamped:
                start_ns = max(command.start_ns, command.least_stamp_ns)
                timer = op.signal.timer = stream.device.profile.timer
                op.signal.span_ns = self.clock.stamp(start_ns, timer.tick_ns)
            self.set_flag(op.signal, command)
        if command.ending is not None:
            self.set_flag(command.ending, command)
        if stream.queued:
            self._advance(stream)
