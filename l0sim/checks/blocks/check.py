"""Follows the program's blocks, and listens to the machine once there is something to hear.

While each block is an allocation of its own and no kernel is compiled, the driver's own refusals
tell all, and a command pays nothing.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from l0sim.checks.arbiter import Arbiter
from l0sim.checks.blocks.unwritten import UnwrittenCheck
from l0sim.checks.blocks.uses import Occasion, UseCheck
from l0sim.checks.blocks.words import User, Words
from l0sim.core.calls import Call
from l0sim.core.findings import Blame, Findings
from l0sim.core.places import Stack
from l0sim.core.scheduler import Scheduler
from l0sim.core.sight import Sight, Watch
from l0sim.device.blocks import Block, Free
from l0sim.device.commands import Command, HostStep, Op
from l0sim.device.hooks import Hooks
from l0sim.device.memory import Access, Pointer
from l0sim.device.objects import Handle, Kernel, Memory
from l0sim.device.ordering import Node


class LoggedRun(NamedTuple):
    """A log tells of a kernel only its arguments, so it counts as using each of them."""

    blame_for_a_free: Blame
    """Who had to wait before it, unless the log shows that SYCL wrote it."""
    doubt: Callable[[Call, Call], str | None]
    """Why the work of a call may have been waited for before another, in a way that it lacks."""


class BlockCheck:
    """A layer above the driver tells it of the program's allocations and frees."""

    def __init__(
        self,
        hooks: Hooks,
        scheduler: Scheduler,
        arbiter: Arbiter,
        findings: Findings,
        sight: Sight,
        compiled_module: type[Handle],
        skipped_kernels: Callable[[], int],
    ) -> None:
        self.may_be_the_adapters: Callable[[Call], bool] = lambda _: False
        """Whether a call's work may use memory that the adapter has taken from its own slabs."""
        self.under_sycl = False
        self.has_unseen_blocks = False
        """Whether the program may have some that nobody told of."""
        self.last_bad_free: Call | None = None
        self.log: LoggedRun | None = None
        """Set if the calls come from one."""
        self.is_on = Watch.BLOCKS in sight.watched
        self._hooks, self._scheduler, self._order = hooks, scheduler, arbiter.order
        self._arbiter, self._compiled_module = arbiter, compiled_module
        self._words = Words(findings, arbiter)
        self._uses = UseCheck(self._words)
        self._unwritten: UnwrittenCheck | None = None
        if {Watch.UNWRITTEN, Watch.KERNELS} <= sight.watched:
            self._unwritten = UnwrittenCheck(self._words, skipped_kernels)
        self._is_listening = False
        self._pointers: WeakKeyDictionary[Op, list[Access]] = WeakKeyDictionary()
        if self.is_on or self._unwritten:
            hooks.created.append(self._created)
        if self.is_on:
            hooks.misplaced.append(self._misplaced)

    def hand_out(self, pointer: Pointer, size: int, call: Call) -> None:
        block = pointer.hand_out(size, call, self._order.advance(), self._arbiter.intents.horizon)
        if not block.is_whole:
            self.listen()
        if self._is_listening and self._unwritten:
            self._unwritten.follow(pointer.allocation, block)
        for hook in self._hooks.block_made if self.is_on else ():
            hook(pointer, size)

    def take_back(
        self,
        pointer: Pointer,
        block: Block,
        call: Call,
        follows: Callable[[Command], bool] | None = None,
        blame: Blame = "program",
    ) -> None:
        """End a block now. It `follows` those of its users that the host need not have seen."""
        if block.free is not None:
            return
        allocation = pointer.allocation
        block.free = Free(call, self._order.advance(), follows, blame)
        users, block.users = block.users or {}, None
        if self._unwritten:
            self._unwritten.forget(block)
        if not self.is_on:
            return
        if not allocation.freed:
            self.listen()
        for command in allocation.users if block.is_whole else ():
            # These may be from before anything listened.
            for access in command.op.accesses if command.issued_at > block.made_at else ():
                if access.pointer.allocation is allocation and access.size:
                    users.setdefault(command, access)
        for command, access in users.items():
            self._uses.judge_free(command, access, block)
        for hook in self._hooks.block_freed:
            hook(pointer, block.end - block.start)

    def take_back_in_order(self, pointer: Pointer, block: Block, call: Call) -> None:
        """The same for a free that takes its place in a queue."""
        intent = self._arbiter.intents.live.get(call)

        def follows(command: Command) -> bool:
            return intent is None or command.asked is None or intent.follows(command.asked)

        self.take_back(pointer, block, call, follows)

    def read_log(self, log: LoggedRun, under_sycl: bool) -> None:
        self.log, self.under_sycl, self._words.doubt = log, under_sycl, log.doubt
        if self.is_on:
            self._hooks.appended.append(self._note_pointers)
        self.listen()

    def refuse_free(self, call: Call, pointer: Pointer | None) -> None:
        """Report a free of what is not the start of a live block. None is no USM at all."""
        if self.is_on:
            self.last_bad_free = call
            self._words.bad_free(call, pointer)

    def refuse_range(self, call: Call, access: Access) -> None:
        """Report a command that never reaches the driver, as it leaves its allocation."""
        if self.is_on:
            self._uses.judge(Occasion(User(call, "call"), None, self._order.step), [access])

    def will_judge(self, op: Op, access: Access) -> bool:
        """Whether an access to freed memory, by a list that is about to run, is reported here."""
        block = access.pointer.block_at()
        if not (self.is_on and block and block.free):
            return False
        if op.intent and op.intent.call is op.call:
            # It was in a batch. A free that was to wait for it is the driver's rules' to judge.
            return self._is_listening and block.free.follows is None
        self.listen()
        return True

    def listen(self) -> None:
        if self._is_listening or not (self.is_on or self._unwritten):
            return
        self._is_listening = True
        hooks = self._hooks
        # Before the race check, which leaves out what is reported here.
        hooks.accessed.insert(0, self._accessed)
        if self.is_on:
            hooks.submitted.append(self._submitted)
        if self._unwritten:
            hooks.wrote_unseen.append(self._unwritten.take_all_as_written)
            hooks.released.append(self._unwritten.forget)

    def _created(self, handle: Handle) -> None:
        if isinstance(handle, self._compiled_module):
            self.listen()
        elif isinstance(handle, Memory):
            origin, allocation = handle.origin, handle.allocation
            if isinstance(origin.where, Stack):
                self.listen()
            is_new = not (allocation.original or allocation.mappings)
            if self._is_listening and self._unwritten and is_new and origin.is_the_programs_own:
                self._unwritten.follow_direct(allocation, origin)

    def _note_pointers(self, op: Op) -> None:
        if op.handles and isinstance(op.handles[0], Kernel):
            values = op.handles[0].arguments.values()
            self._pointers[op] = [
                Access(each, 1, False)
                for each in values
                if isinstance(each, Pointer) and each.block_at()
            ]

    def _submitted(self, command: Command) -> None:
        op = command.op
        accesses = op.accesses or (self._pointers.get(op) if op.handles else None)
        if accesses:
            self._uses.judge(self._occasion_of(command), accesses)

    def _accessed(self, node: Node, accesses: Sequence[Access]) -> None:
        if isinstance(node, HostStep):
            if self.is_on:
                doubt = self.may_be_the_adapters(node.call)
                occasion = Occasion(User(node.call, "host"), node, node.issued_at, doubt)
                self._uses.judge(occasion, accesses)
            return
        assert isinstance(node, Command)
        if self.is_on and accesses is not node.op.accesses:
            self._judge_late(node, accesses)
        if self._unwritten:
            self._unwritten.judge(node, accesses, self._step_of(node))

    def _judge_late(self, command: Command, accesses: Sequence[Access]) -> None:
        occasion = self._occasion_of(command)
        by_blocks = []
        for access in accesses:
            allocation = access.pointer.allocation
            free = allocation.free
            if free and free.step > occasion.step and _is_left_to_the_driver(access, occasion.step):
                self._words.misplaced_in_allocation(command, access, occasion.step)
            elif allocation.blocks is not None:
                by_blocks.append(access)
            elif access.origin is not None:
                self._words.misplaced_in_allocation(command, access, occasion.step)
        self._uses.judge(occasion, by_blocks)

    def _misplaced(self, culprit: Op | Command | None, access: Access) -> bool:
        if access.pointer.allocation.blocks is None:
            return False
        if isinstance(culprit, Command):
            occasion = self._occasion_of(culprit)
        else:
            call = self._scheduler.caller()
            user = User(call, culprit.kind if culprit else "host")
            occasion = Occasion(user, None, self._order.step, self.may_be_the_adapters(call))
        return self._uses.judge(occasion, [access])

    def _occasion_of(self, command: Command) -> Occasion:
        doubt = self.may_be_the_adapters(command.op.call)
        return Occasion(User.of(command), command, self._step_of(command), doubt)

    def _step_of(self, command: Command) -> int:
        # A host function may use what it has only just allocated.
        return self._order.step if command.op.on_host and command.started else command.asked_at


def _is_left_to_the_driver(access: Access, step: int) -> bool:
    """Whether its allocation went back to the driver before its block was taken back."""
    block, free = access.pointer.block_at(step), access.pointer.allocation.free
    return bool(block and free and (block.free is None or block.free.step > free.step))
