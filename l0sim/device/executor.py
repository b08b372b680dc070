"""Runs commands: decides when each may start, ends it on schedule and passes the signal on."""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from functools import partial

from l0sim.core.schedule import Schedule
from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Command, Flag, Op, Point, Stream
from l0sim.device.hooks import Hooks
from l0sim.device.host_functions import run_host_function
from l0sim.device.ordering import Node, Order, Unseen
from l0sim.profiles.schema import Costs
from l0sim.spec.types import ZeError, ZeResult


class Executor:
    """All the engines of a machine. It uses callbacks, as a SimPy process per command is slow."""

    def __init__(self, scheduler: Scheduler, schedule: Schedule, costs: Costs, hooks: Hooks):
        self.unseen = 0
        """How many submitted nodes are not yet ordered before the host."""
        self.running = 0
        """How many commands have started and not ended."""
        self.changes = 0
        """Counts up whenever something happens that may end a wait."""
        self.work_submitted = 0
        """How many copies, fills and kernels the engines were given."""
        self.order = Order()
        self.places_commands = True
        """Whether to work out all that each command follows, which only the checks ask."""
        self.hold: Callable[[Command], Flag | None] | None = None
        """Asked about each ready command. It may name a flag that the command must wait for."""
        self.lost_to: str | None = None
        """What made the device fail for good."""
        self._scheduler = scheduler
        self._schedule = schedule
        self._costs = costs
        self._hooks = hooks
        self._serial = 0
        # A plain dict that is emptied from the front takes ever longer to find its first key.
        self._deferred: OrderedDict[Command, None] = OrderedDict()
        # A work list rather than recursion: one signal may release any number of commands.
        self._to_advance: deque[Stream] = deque()
        self._advancing = False
        scheduler.on_idle = self._use_idle_host

    def submit(self, stream: Stream, op: Op) -> Command:
        """Queue one execution of `op`, and start it if it is ready."""
        if self.lost_to:
            raise self.loss()
        command = op.latest = self._link(stream, op)
        # A host function's accesses are known only when it runs, and must precede what follows it.
        if self.places_commands and (
            stream.unplaced or op.on_host or not self._place_early(command)
        ):
            stream.unplaced += 1
            self.order.postpone(command)
        if op.is_work and not op.on_host:
            self.work_submitted += 1
        if op.waits:
            waiter = command.entry or command
            waiter.listed_in = [flag.users for flag in op.waits]
            for flag in op.waits:
                flag.awaited = True
                flag.users.add(waiter)
        if op.resets is not None:
            op.resets.users.add(command)
            op.resets.pending_resets += 1
        if op.signal is not None:
            op.signal.setters[command] = None
            op.signal.users.add(command)
        for access in op.accesses:
            access.pointer.allocation.users.add(command)
        self.changes += 1
        stream.submitted += 1
        stream.queued.append(command)
        for hook in self._hooks.submitted:
            hook(command)
        self._advance(stream)
        return command

    def set_flag(self, flag: Flag, source: Command | None) -> None:
        self.changes += 1
        flag.is_set = True
        flag.source = source
        flag.set_at = self.order.step
        flag.failed_polls = 0
        waiters, flag.waiters = flag.waiters, []
        for waiter in waiters:
            waiter()

    def see(self, node: Node | None) -> None:
        """Note that a host wait has ordered `node` before the host."""
        if node is not None and not node.seen:
            self.unseen -= self.order.see(node)

    def lose(self, cause: str, streams: Iterable[Stream]) -> None:
        """Drop all work. None of it needs anything any more, so it counts as seen."""
        self.lost_to = cause
        self.running = 0
        self._deferred.clear()
        for stream in streams:
            for command in stream.tail.prune():
                self.see(command)
        for thread in self._scheduler.threads:
            if isinstance(thread.waiting_for, Flag):
                self._scheduler.wake(thread)

    def loss(self) -> ZeError:
        return ZeError(ZeResult.DEVICE_LOST, f"the device was lost to {self.lost_to}")

    def run_deferred_for(self, flag: Flag) -> bool:
        """End one deferred command that `flag` depends on. Return whether there was one."""
        command = self._next_needed(flag) if self._deferred else None
        if command not in self._deferred or command is None:
            return False
        self._end_deferred(command)
        return True

    def run_deferred_for_threads(self) -> bool:
        """End one deferred command that a blocked thread needs. Return whether there was one."""
        return bool(self._deferred) and any(
            isinstance(thread.waiting_for, Flag) and self.run_deferred_for(thread.waiting_for)
            for thread in self._scheduler.threads
        )

    def run_any_deferred(self) -> bool:
        """End the oldest deferred command. Return whether there was one."""
        if not self._deferred:
            return False
        self._end_deferred(next(iter(self._deferred)))
        return True

    def _link(self, stream: Stream, op: Op) -> Command:
        """Make the command, with the ordering that its place in the stream gives it."""
        now_ns = self._scheduler.now_ns
        self.order.step = step = self.order.step + 1
        self.unseen += 1
        if op.after_all:
            command = Command(op, [*stream.tail.prune()], step, stream, now_ns)
            stream.tail = Unseen((command,))
        else:
            gate = stream.gate
            command = Command(op, [] if gate is None or gate.seen else [gate], step, stream, now_ns)
            stream.tail.add(command)
            if op.waits and op.is_work:
                # Later commands follow its waits, though not the work itself.
                stream.gate = command.entry = Point(op, command.after, step, stream.gates)
                command.after = [command.entry]
                self.unseen += 1
        if not op.is_work or op.on_host:
            stream.gate = command
        return command

    def _place_early(self, command: Command) -> bool:
        """Place a command at its submission, if it is clear who will end each of its waits."""
        after = (command.entry or command).after
        if command.op.waits:
            after = after.copy()
            for flag in command.op.waits:
                if flag.pending_resets or len(flag.setters) != (0 if flag.is_set else 1):
                    return False
                source = flag.source if flag.is_set else next(iter(flag.setters))
                if source is not None and not source.seen:
                    if not source.rank:
                        return False
                    after.append(source)
        self._place(command, after)
        return True

    def _place_late(self, command: Command) -> None:
        command.stream.unplaced -= 1
        self._place(command, (command.entry or command).after)

    def _place(self, command: Command, after: list[Node]) -> None:
        if command.entry is not None:
            self.order.place(command.entry, after)
            after = command.after
        self.order.place(command, after)
        for hook in self._hooks.placed:
            hook(command)

    def _advance(self, stream: Stream) -> None:
        pending = self._to_advance
        pending.append(stream)
        if self._advancing:
            return
        self._advancing = True
        try:
            while pending:
                stream = pending.popleft()
                while stream.queued and self._may_start(stream, stream.queued[0]):
                    self._start(stream, stream.queued.popleft())
        finally:
            self._advancing = False

    def _may_start(self, stream: Stream, command: Command) -> bool:
        op = command.op
        if stream.stalled_on or stream.holding or (op.after_all and stream.running):
            return False
        while command.waits_passed < len(op.waits):
            flag = op.waits[command.waits_passed]
            if not flag.is_set:
                stream.stalled_on = flag
                flag.waiters.append(partial(self._unstall, command, flag))
                return False
            self._pass_wait(command, flag)
        if self.hold is not None and (stall := self.hold(command)):
            stream.stalled_on = stall
            stall.waiters.append(partial(self._resume, stream))
            return False
        return True

    def _pass_wait(self, command: Command, flag: Flag) -> None:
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
        op, costs, now_ns = command.op, self._costs, self._scheduler.now_ns
        if self.places_commands and not (command.rank or op.on_host):
            self._place_late(command)
        command.started = True
        self.running += 1
        stream.running[command] = None
        on_engine = op.is_work and not op.on_host
        if not on_engine:
            stream.holding = command
        if command.entry is not None:
            self._serial = command.entry.serial = self._serial + 1
        run_ns = self._schedule.run_ns(op.cost_ns, stream)
        if run_ns is None:
            self._deferred[command] = None
            return
        # Plain comparisons, as `max` is slow enough to show here.
        start_ns = now_ns + self._schedule.start_delay_ns()
        if start_ns < stream.last_start_ns:
            start_ns = stream.last_start_ns
        if self._schedule.uses_engines and not op.on_cpu:
            if start_ns < (launched_ns := command.submitted_ns + costs.launch_latency_ns):
                start_ns = launched_ns
            if on_engine:
                if not op.skips_gap:
                    gap_ns = costs.dependency_gap_ns + op.waits_on_pool * costs.pooled_wait_ns
                    if start_ns < now_ns + gap_ns:
                        start_ns = now_ns + gap_ns
                start_ns = (op.engine or stream.engine).reserve(command, start_ns, run_ns)
        stream.last_start_ns = command.start_ns = start_ns
        if start_ns + run_ns == now_ns:
            self._end(command)
        else:
            self._scheduler.at(start_ns + run_ns, partial(self._end, command))

    def _end_deferred(self, command: Command) -> None:
        del self._deferred[command]
        command.start_ns = self._scheduler.now_ns
        self._end(command)

    def _end(self, command: Command) -> None:
        if self.lost_to:
            return
        op, stream = command.op, command.stream
        if op.on_host and self.places_commands:
            self._place_late(command)
        self._serial = command.serial = self._serial + 1
        for hook in self._hooks.ending:
            hook(command)
        if op.effect is not None:
            try:
                if op.on_host:
                    run_host_function(self._scheduler, command, op.effect)
                else:
                    op.effect()
            except Exception as error:
                # That was the user's code, and its command can now never end.
                self._scheduler.fail(error)
        if op.home is not None and op.home.stream is not None:
            op.retire()
        command.ended = True
        self.running -= 1
        self.changes += 1
        del stream.running[command]
        if stream.holding is command:
            stream.holding = None
        if op.resets is not None:
            op.resets.is_set = False
            op.resets.pending_resets -= 1
            op.resets.cleared_by = op.call
        if op.signal is not None:
            del op.signal.setters[command]
            op.signal.span_ns = (command.start_ns, self._scheduler.now_ns)
            self.set_flag(op.signal, command)
        if command.ending is not None:
            self.set_flag(command.ending, command)
        if stream.queued:
            self._advance(stream)

    def _next_needed(self, flag: Flag) -> Command | None:
        """Follow who waits for whom, to a command that is running."""
        pending: list[Command | Flag | None] = [flag]
        visited = set()
        while pending:
            item = pending.pop()
            if item is None or item in visited:
                continue
            visited.add(item)
            if isinstance(item, Flag):
                pending += reversed(item.setters)
            elif item.started:
                return item
            else:
                pending.append(item.stream.blocker())
        return None

    def _use_idle_host(self) -> bool:
        if not self._deferred:
            return False
        if self.run_deferred_for_threads():
            return True
        # With nothing due, a hang is next. Ending all that can end leaves only the true cause.
        return self._scheduler.next_due_ns is None and self.run_any_deferred()
